//! Figure 3: the values in both genders, generation by generation.

use std::path::Path;

use gga_genetic::{Individual, Population};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::problem::{Function, Problem, Shape};
use super::search::{Size, evolve};
use crate::bench_papers::plot::{self, BLACK, Curve, GREY, Panel};
use crate::bench_papers::table::{Table, row};
use crate::bench_peers::table::mean;
use crate::support::{in_parallel, short};

/// The paper names the function and the runs, but no size.
const SIZE: Size = Size { population: 500, generations: 100 };
const RUNS: u64 = 25;
const NAMES: [&str; 4] =
    ["competitive, mean", "non-competitive, mean", "competitive, best", "non-competitive, best"];

/// For each generation of a run, the values of [`NAMES`].
type Course = Vec<[f64; 4]>;

pub fn show(plots: &Path) -> anyhow::Result<()> {
    let space = Function::F2.space(Shape::Semantic);
    let courses = in_parallel(&Vec::from_iter(1..=RUNS), |&seed| {
        let (rng, mut course) = (&mut ChaCha8Rng::seed_from_u64(seed), Course::new());
        let problem = Problem::draw(Function::F2, rng);
        evolve(&problem, &space, SIZE, rng, |population| course.push(survey(&problem, population)));
        course
    });
    let average = |generation: usize, line: usize| {
        mean(&Vec::from_iter(courses.iter().map(|course| course[generation][line]))) / 1e3
    };

    let mut table = Table::new(
        format!(
            "Figure 3: f2 with SEM and {} individuals; means of {RUNS} runs, in thousands",
            SIZE.population
        ),
        [row!["generation"], NAMES.map(String::from).into()].concat(),
    );
    for generation in [0, 10, 25, 50, SIZE.generations] {
        table.add(
            [row![generation], (0..4).map(|line| short(average(generation, line))).collect()]
                .concat(),
        );
    }
    table.print();
    let lowest =
        |course: &Course, line: usize| course.iter().map(|it| it[line]).fold(f64::MAX, f64::min);
    let leads =
        |own, other| courses.iter().filter(|it| lowest(it, own) < lowest(it, other)).count();
    println!(
        "\nThe best of a run was competitive in {} runs and non-competitive in {}; the rest are ties.",
        leads(2, 3),
        leads(3, 2)
    );

    let curve = |line: usize| Curve {
        name: NAMES[line].into(),
        colour: [BLACK, GREY][line % 2],
        is_dashed: line < 2,
        points: (0..=SIZE.generations).map(|it| (it as f64, average(it, line))).collect(),
    };
    let (x, y, curves) = ("generation", "f2, in thousands", (0..4).map(curve).collect());
    let panel = Panel { title: String::new(), x, y, is_log: true, curves };
    plot::save(plots, "papers-genders.svg", &[panel])
}

fn survey(problem: &Problem, population: &Population) -> [f64; 4] {
    let value = |individual: &Individual| problem.value_of(&individual.configuration);
    let genders: [Vec<f64>; 2] = [
        population.competitive().map(value).collect(),
        population.non_competitive().map(value).collect(),
    ];
    let best = |values: &[f64]| values.iter().copied().fold(f64::MAX, f64::min);
    [mean(&genders[0]), mean(&genders[1]), best(&genders[0]), best(&genders[1])]
}
