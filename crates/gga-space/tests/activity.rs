//! Conditions and branches decide which parameters a configuration has.

use gga_space::{Branch, Definition, Domain, Parameter, Space, SpaceError, Tree};

fn switch(name: &str, when: Option<&str>) -> Parameter {
    let condition = when.map(|text| text.parse().unwrap());
    Parameter { condition, ..Parameter::new(name, Domain::Switch) }
}

fn space(parameters: Vec<Parameter>, tree: Option<Tree>) -> Result<Space, SpaceError> {
    Space::new(Definition { parameters, tree, forbidden: Vec::new() })
}

#[test]
fn conditions_chain_in_any_order_and_inactive_values_make_no_difference() {
    let chain = vec![switch("c", Some("b")), switch("b", Some("a")), switch("a", None)];
    let space = space(chain, None).unwrap();
    let mut all: Vec<_> = space.enumerate(8).unwrap().iter().map(|c| space.describe(c)).collect();
    all.sort();
    assert_eq!(all, ["a=false", "b=false a=true", "c=false b=true a=true", "c=true b=true a=true"]);
    assert_eq!(&space.configure([("b", "true")]).unwrap(), space.default_configuration());
}

#[test]
fn a_parameter_at_two_nodes_has_a_gene_for_each_branch() {
    let branch = |value: &str| Branch { values: Some(vec![value.into()]), tree: Tree::leaf("x") };
    let tree = Tree::Parameter("mode".into(), vec![branch("false"), branch("true")]);
    let parameters = vec![switch("mode", None), Parameter::new("x", Domain::integer(0, 9))];
    let space = space(parameters, Some(tree)).unwrap();
    let mut genome = space.default_genome().clone();
    let nodes = (0..space.nodes().len()).filter(|&node| space.nodes()[node].parameter == Some(1));
    nodes.zip([3.0, 7.0]).for_each(|(node, gene)| genome.0[node] = gene);
    assert_eq!(space.describe(&space.express(&genome).unwrap()), "mode=false x=3");
    space.set(&mut genome, 0, 1.0);
    assert_eq!(space.describe(&space.express(&genome).unwrap()), "mode=true x=7");
}

#[test]
fn mistakes_are_named() {
    let twice = Tree::And(vec![Tree::leaf("a"), Tree::leaf("a")]);
    for (parameters, tree, cause) in [
        (vec![switch("a", Some("b")), switch("b", Some("a"))], None, "depends on itself"),
        (
            vec![switch("restart", None), switch("b", Some("restrat"))],
            None,
            "did you mean `restart`",
        ),
        (vec![switch("a", None), switch("a", None)], None, "declared twice"),
        (vec![switch("a", None)], Some(twice), "active together"),
    ] {
        let error = space(parameters, tree).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
}
