//! The three test functions of the paper's section 2.4, and their trees.

use gga::space::{Configuration, Definition, Domain, Parameter, Space, Tree};
use rand::{Rng, RngExt};

/// Each variable is a whole number below this.
pub const VALUES: u32 = 16;
/// The paper gives no dimension. Of nine from 18 to 120, these come closest to its figures.
const PAIRED_VARIABLES: usize = 30;
const TRIPLED_VARIABLES: usize = 48;

/// A sum of independent terms, each over a few variables.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Function {
    /// (x y - p)²
    F1,
    /// (x y z - q)²
    F2,
    /// (x y - v)² + (x z - w)²
    F3,
}

/// The shape of the variable tree.
#[derive(Clone, Copy)]
pub enum Shape {
    Independent,
    Dependent,
    Semantic,
}

impl Function {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn variables(self) -> usize {
        if self == Function::F1 { PAIRED_VARIABLES } else { TRIPLED_VARIABLES }
    }

    pub fn space(self, shape: Shape) -> Space {
        let names = Vec::from_iter((0..self.variables()).map(|index| format!("x{index}")));
        let leaves = |names: &[String]| Tree::And(names.iter().map(Tree::leaf).collect());
        let chain = |names: &[String]| {
            let last = Tree::leaf(&names[names.len() - 1]);
            names.iter().rev().skip(1).fold(last, |below, name| Tree::above(name, below))
        };
        let term = |names: &[String]| match self {
            Function::F1 | Function::F2 => chain(names),
            Function::F3 => Tree::above(&names[0], leaves(&names[1..])),
        };
        let tree = Some(match shape {
            Shape::Independent => leaves(&names),
            Shape::Dependent => chain(&names),
            Shape::Semantic => Tree::And(names.chunks(self.width()).map(term).collect()),
        });
        let variable = |name| Parameter::new(name, Domain::integer(0, i64::from(VALUES - 1)));
        let parameters = names.iter().map(variable).collect();
        Space::new(Definition { parameters, tree, ..Definition::default() })
            .expect("each variable is in the tree once")
    }

    /// The variables in a term.
    fn width(self) -> usize {
        if self == Function::F1 { 2 } else { 3 }
    }

    fn term(self, x: &[f64], [first, second]: [f64; 2]) -> f64 {
        match self {
            Function::F1 => (x[0] * x[1] - first).powi(2),
            Function::F2 => (x[0] * x[1] * x[2] - first).powi(2),
            Function::F3 => (x[0] * x[1] - first).powi(2) + (x[0] * x[2] - second).powi(2),
        }
    }
}

/// A function with its constants.
pub struct Problem {
    pub function: Function,
    /// For each term. Only f3 uses both.
    constants: Vec<[f64; 2]>,
}

impl Problem {
    pub fn draw(function: Function, rng: &mut impl Rng) -> Self {
        let largest = (VALUES - 1).pow(if function == Function::F2 { 3 } else { 2 });
        let pair = |_| [(); 2].map(|()| f64::from(rng.random_range(0..=largest)));
        Self {
            function,
            constants: (0..function.variables() / function.width()).map(pair).collect(),
        }
    }

    pub fn value(&self, variables: impl IntoIterator<Item = f64>) -> f64 {
        let mut all = [0.0; TRIPLED_VARIABLES];
        all.iter_mut().zip(variables).for_each(|(place, variable)| *place = variable);
        let terms = all.chunks(self.function.width()).zip(&self.constants);
        terms.map(|(x, &constants)| self.function.term(x, constants)).sum()
    }

    pub fn value_of(&self, configuration: &Configuration) -> f64 {
        self.value(configuration.genes().flatten())
    }

    /// Exact, by trying every value of each term's variables.
    pub fn minimum(&self) -> f64 {
        let least = |&constants: &[f64; 2]| {
            let digits =
                |code: u32| [0, 1, 2].map(|place| f64::from(code / VALUES.pow(place) % VALUES));
            let values =
                (0..VALUES.pow(3)).map(|code| self.function.term(&digits(code), constants));
            values.fold(f64::INFINITY, f64::min)
        };
        self.constants.iter().map(least).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_and_minima_are_those_worked_out_by_hand() {
        let problem =
            |function, constants: &[[f64; 2]]| Problem { function, constants: constants.into() };
        // 17 is a prime beyond the range, and nothing lies between 14 × 15 and 15 × 15.
        let f1 = problem(Function::F1, &[[17.0, 0.0], [218.0, 0.0]]);
        assert_eq!((f1.value([2.0, 3.0, 15.0, 14.0]), f1.minimum()), (121.0 + 64.0, 1.0 + 49.0));
        let f2 = problem(Function::F2, &[[3300.0, 0.0]]);
        assert_eq!((f2.value([10.0; 3]), f2.minimum()), (2300.0 * 2300.0, 75.0 * 75.0));
        let f3 = problem(Function::F3, &[[225.0, 7.0]]);
        assert_eq!((f3.value([15.0, 14.0, 1.0]), f3.minimum()), (225.0 + 64.0, 49.0));
    }

    #[test]
    fn trees_hang_each_variable_where_the_paper_does() {
        let parents = |function: Function, shape| {
            let space = function.space(shape);
            let nodes = space.nodes();
            let above = |variable| {
                let own = nodes.iter().find(|node| node.parameter == Some(variable));
                let path = std::iter::successors(own, |node| Some(&nodes[node.parent?]));
                path.skip(1).find_map(|node| node.parameter)
            };
            [1, 2, 3, 4].map(above)
        };
        assert_eq!(parents(Function::F1, Shape::Independent), [None; 4]);
        assert_eq!(parents(Function::F1, Shape::Dependent), [0, 1, 2, 3].map(Some));
        assert_eq!(parents(Function::F1, Shape::Semantic), [Some(0), None, Some(2), None]);
        assert_eq!(parents(Function::F2, Shape::Semantic), [Some(0), Some(1), None, Some(3)]);
        assert_eq!(parents(Function::F3, Shape::Semantic), [Some(0), Some(0), None, Some(3)]);
    }
}
