//! The order in which parameters are found to be active or not.

use crate::{Parameter, SpaceError};

/// Each parameter after its deciders.
pub(crate) fn dependency_order(
    deciders: &[Vec<usize>],
    parameters: &[Parameter],
) -> Result<Vec<usize>, SpaceError> {
    let mut waiting: Vec<usize> = deciders.iter().map(Vec::len).collect();
    let mut dependants = vec![Vec::new(); deciders.len()];
    for (index, its_deciders) in deciders.iter().enumerate() {
        its_deciders.iter().for_each(|&decider| dependants[decider].push(index));
    }
    let mut order: Vec<usize> = (0..deciders.len()).filter(|&index| waiting[index] == 0).collect();
    let mut next = 0;
    while let Some(&done) = order.get(next) {
        next += 1;
        for &dependant in &dependants[done] {
            waiting[dependant] -= 1;
            if waiting[dependant] == 0 {
                order.push(dependant);
            }
        }
    }
    let Some(stuck) = waiting.iter().position(|&count| count > 0) else { return Ok(order) };
    // Following stuck deciders for long enough ends on the cycle, not on something that hangs from it.
    let step =
        |index: usize| deciders[index].iter().copied().find(|&d| waiting[d] > 0).unwrap_or(index);
    let on_cycle = (0..deciders.len()).fold(stuck, |index, _| step(index));
    let through = &parameters[step(on_cycle)].name;
    Err(parameters[on_cycle].error(format!("its condition depends on itself, through `{through}`")))
}
