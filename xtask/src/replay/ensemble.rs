//! The gradient-boosted trees of a replay model.

/// In a node's first word, this bit marks a split on a categorical input.
const CATEGORICAL_FLAG: u32 = 1 << 31;
const INPUT_MASK: u32 = 0xffff;

/// The nodes of all trees. Each has an input, an operand and two children; a leaf has none.
pub struct Forest(pub Vec<[u32; 4]>);

impl Forest {
    /// The sum of the leaves that `inputs` reach from these roots.
    pub fn predict(&self, roots: &[u32], inputs: &[f32]) -> f32 {
        roots.iter().map(|&root| self.find_leaf(root, inputs)).sum()
    }

    fn find_leaf(&self, mut index: u32, inputs: &[f32]) -> f32 {
        loop {
            let [split, operand, left, right] = self.0[index as usize];
            if left == 0 {
                return f32::from_bits(operand);
            }
            let input = inputs[(split & INPUT_MASK) as usize];
            let goes_left = match split & CATEGORICAL_FLAG {
                0 => input <= f32::from_bits(operand),
                _ => operand & (1 << input as u32) != 0,
            };
            index = if goes_left { left } else { right };
        }
    }
}
