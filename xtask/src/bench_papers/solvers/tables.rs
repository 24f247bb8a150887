//! The stored tunings in the paper's tables, with its figures beside them.

use std::ops::RangeInclusive;
use std::path::Path;

use super::arm::{Arm, Measurement, Set};
use super::plain_ga::Size;
use super::published;
use super::subject::{Bench, Subject};
use crate::bench_papers::offline::{CHECKPOINTS, Course};
use crate::bench_papers::plot::{self, BLUE, Curve, GREEN, ORANGE, Panel};
use crate::bench_papers::statistics::{BLANK, improvement, p_value, summary, welch};
use crate::bench_papers::table::{Table, row};
use crate::bench_peers::table::mean;
use crate::support::short;

const RIVALS: [(Arm, &str); 3] =
    [(Arm::Paramils, "ParamILS"), (Arm::Gga, "GGA"), (Arm::Guided, "guided")];

/// What is stored for one solver. Whatever is missing is left out.
pub struct Stored<'a> {
    pub bench: &'a Bench,
    pub seeds: RangeInclusive<u64>,
}

impl Stored<'_> {
    fn title(&self) -> &'static str {
        self.bench.subject.title()
    }

    fn paper(&self) -> &'static str {
        if self.bench.subject == Subject::Cadical { "paper (SPEAR)" } else { "paper" }
    }

    fn courses(&self, arm: Arm) -> impl Iterator<Item = Course> {
        self.seeds.clone().filter_map(move |seed| arm.entry(self.bench, seed).get())
    }

    fn results(&self, arm: Arm, set: Set) -> impl Iterator<Item = Measurement> {
        self.courses(arm).filter_map(move |it| set.entry(self.bench, &it.end.configuration).get())
    }

    fn times(&self, arm: Arm, set: Set) -> Vec<f64> {
        self.results(arm, set).map(|result| result.milliseconds).collect()
    }

    /// The test times at each checkpoint, and at the end.
    fn times_on_the_way(&self, arm: Arm) -> Vec<Vec<f64>> {
        let time_at = |course: Course, checkpoint: usize| {
            let entry = Set::Test.entry(self.bench, course.earlier.get(checkpoint)?);
            entry.get::<Measurement>().map(|result| result.milliseconds)
        };
        let at = |checkpoint| self.courses(arm).filter_map(|it| time_at(it, checkpoint)).collect();
        (0..CHECKPOINTS.len()).map(at).chain([self.times(arm, Set::Test)]).collect()
    }
}

pub fn genders(saps: &Stored, Size { population, generations, last_subset }: Size) {
    let mut table = Table::new(
        format!(
            "Table 2: SAPS, {population} individuals, {generations} generations, up to \
             {last_subset} instances in each; mean (deviation)"
        ),
        row!["", "", "GA", "GGA", "improvement", "p", "guided"],
    );
    let arms = [Arm::PlainGa, Arm::GgaSized, Arm::GuidedMatched];
    let spent = arms.map(|arm| Vec::from_iter(saps.courses(arm).map(|it| it.end.solver_seconds)));
    let tested = arms.map(|arm| saps.times(arm, Set::Test));
    for (name, [plain, gga, gain], ours) in [
        ("tuning time, s", published::TUNING_TIME, spent),
        ("test time, ms", published::TUNED_TIME, tested),
    ] {
        table.add(row![name, "paper", plain, gga, gain, BLANK, BLANK]);
        let [plain, gga, guided] = &ours;
        let (gain, p) = (improvement(plain, gga), p_value(welch(plain, gga)));
        table.add(row!["", "ours", summary(plain), summary(gga), gain, p, summary(guided)]);
    }
    table.print();
}

pub fn trees(solvers: &[Stored]) {
    let mut table = Table::new(
        "Section 4.2: test milliseconds with each tree; mean (deviation)",
        row!["solver", "", "IND", "DEP", "SEM", "DEP over SEM", "p", "guided"],
    );
    let ratio = |ratio: f64| if ratio.is_finite() { format!("{ratio:.2}") } else { BLANK.into() };
    for stored in solvers {
        let [ind, dep, sem] = published::trees(stored.bench.subject);
        table.add(row![
            stored.title(),
            stored.paper(),
            ind,
            dep,
            sem,
            ratio(dep / sem),
            BLANK,
            BLANK
        ]);
        let times = [Arm::GgaInd, Arm::GgaDep, Arm::Gga, Arm::Guided]
            .map(|arm| stored.times(arm, Set::Test));
        let (over, p) = (ratio(mean(&times[1]) / mean(&times[2])), welch(&times[1], &times[2]));
        let [ind, dep, sem, guided] = times.map(|times| summary(&times));
        table.add(row!["", "ours", ind, dep, sem, over, p_value(p), guided]);
    }
    table.print();
}

pub fn paramils(solvers: &[Stored]) {
    each_tuning(solvers).print();
    means(solvers).print();
}

fn each_tuning(solvers: &[Stored]) -> Table {
    let mut table = Table::new(
        "Table 3: training / test milliseconds of each tuning; ! marks wrong answers",
        row!["solver", "tuner", "each tuning", "solver runs", "test runs unsolved"],
    );
    for stored in solvers {
        for (arm, name) in [(Arm::Default, "default")].into_iter().chain(RIVALS) {
            let both = |course: Course| {
                let [train, test] = [Set::Train, Set::Test].map(|set| {
                    set.entry(stored.bench, &course.end.configuration).get::<Measurement>()
                });
                let (train, test) =
                    (train.map_or(BLANK.into(), |it| short(it.milliseconds)), test?);
                let mark = if test.has_wrong_answers { "!" } else { "" };
                Some(format!("{train} / {}{mark}", short(test.milliseconds)))
            };
            let shown = if arm == Arm::Default { 1 } else { usize::MAX };
            let tunings = Vec::from_iter(stored.courses(arm).filter_map(both).take(shown));
            if !tunings.is_empty() {
                let runs = mean(&Vec::from_iter(stored.courses(arm).map(|it| it.end.runs as f64)));
                let unsolved = stored.results(arm, Set::Test).map(|it| 100.0 * it.unsolved_share);
                let unsolved = format!("{:.1}%", mean(&Vec::from_iter(unsolved)));
                table.add(row![stored.title(), name, tunings.join(", "), runs.round(), unsolved]);
            }
        }
    }
    table
}

fn means(solvers: &[Stored]) -> Table {
    let mut table = Table::new(
        "Table 4: milliseconds, mean (deviation); Welch's p and the improvement are on the test set",
        row![
            "solver",
            "",
            "ParamILS train",
            "test",
            "GGA train",
            "test",
            "p, 1 tail",
            "2 tails",
            "improvement",
            "guided train",
            "test",
            "p, 2 tails",
            "improvement"
        ],
    );
    for stored in solvers {
        let published = published::paramils(stored.bench.subject).map(String::from);
        let blanks = row![BLANK, BLANK, BLANK, BLANK];
        table.add([row![stored.title(), stored.paper()], published.into(), blanks].concat());

        let times = |arm| [Set::Train, Set::Test].map(|set| stored.times(arm, set));
        let [paramils, gga, guided] = RIVALS.map(|(arm, _)| times(arm));
        let both = |[train, test]: &[Vec<f64>; 2]| row![summary(train), summary(test)];
        let against = |[_, test]: &[Vec<f64>; 2]| {
            row![p_value(welch(&paramils[1], test)), improvement(&paramils[1], test)]
        };
        // Like the paper's, in the direction in which the means differ.
        let one_tail = row![p_value(welch(&paramils[1], &gga[1]).map(|p| p / 2.0))];
        let of_gga = [both(&gga), one_tail, against(&gga)].concat();
        table.add(
            [row!["", "ours"], both(&paramils), of_gga, both(&guided), against(&guided)].concat(),
        );
    }
    table
}

pub fn early(solvers: &[Stored], plots: &Path) -> anyhow::Result<()> {
    let mut table = Table::new(
        "Figure 4: test milliseconds of the best so far; mean (deviation)",
        row!["solver", "tuner", "after 1/6 of the budget", "after 1/2", "at the end"],
    );
    let mut panels = Vec::new();
    for stored in solvers {
        let mut curves = Vec::new();
        for ((arm, name), colour) in RIVALS.into_iter().zip([ORANGE, BLUE, GREEN]) {
            let times = stored.times_on_the_way(arm);
            table.add(
                [row![stored.title(), name], times.iter().map(|it| summary(it)).collect()].concat(),
            );
            let points = CHECKPOINTS.into_iter().chain([1.0]).zip(&times);
            let points = points.filter(|(_, times)| !times.is_empty());
            let point = |(share, times): (f64, &Vec<f64>)| {
                (share * stored.bench.testbed.budget, mean(times))
            };
            let (is_dashed, points) = (arm == Arm::Paramils, points.map(point).collect());
            curves.push(Curve { name: name.into(), colour, is_dashed, points });
        }
        let (x, y) = ("solver seconds spent", "mean test milliseconds");
        panels.push(Panel { title: stored.title().into(), x, y, is_log: false, curves });
    }
    table.print();
    plot::save(plots, "papers-early.svg", &panels)
}
