//! A replay model's `space.txt`, and the encoding of a configuration as the inputs of its trees.

use anyhow::{Context, bail};
use gga::space::{Configuration, Domain, Expr, Parameter, Space};

/// Parses one parameter a line: kind, two bounds, default, parent index, parent value mask, name.
pub fn parse_space(text: &str) -> anyhow::Result<Space> {
    let parse = |(index, line)| {
        parse_parameter(index, line).with_context(|| format!("line {}: `{line}`", index + 1))
    };
    let parameters = text.lines().enumerate().map(parse).collect::<anyhow::Result<Vec<_>>>()?;
    Ok(Space::of(parameters)?)
}

fn parse_parameter(index: usize, line: &str) -> anyhow::Result<Parameter> {
    let fields = Vec::from_iter(line.split_whitespace());
    let [kind, low, high, default, parent, mask, ..] = fields[..] else {
        bail!("expected at least 6 fields, found {}", fields.len());
    };
    let (low, high): (f64, f64) = (low.parse()?, high.parse()?);
    let domain = match kind {
        "choice" => Domain::categorical((0..low as u32).map(format_value)),
        "number" | "numberl" => Domain::Real { low, high, log: kind.ends_with('l') },
        "numberi" | "numberil" => {
            Domain::Integer { low: low as i64, high: high as i64, log: kind.ends_with('l') }
        }
        _ => bail!("unknown parameter kind `{kind}`"),
    };
    let (parent, mask): (i32, u32) = (parent.parse()?, mask.parse()?);
    let condition = usize::try_from(parent).ok().map(|parent| {
        let values = (0..u32::BITS).filter(|value| mask & (1 << value) != 0);
        let values = values.map(|value| Expr::Text(format_value(value)));
        Expr::In(Expr::Name(format_name(parent)).into(), values.collect())
    });
    Ok(Parameter { name: format_name(index), domain, default: Some(default.parse()?), condition })
}

fn format_name(index: usize) -> String {
    format!("p{index:02}")
}

fn format_value(index: u32) -> String {
    format!("v{index}")
}

/// A categorical is its index, or its value count if inactive. A number is scaled to [0, 1], or
/// is -1 if inactive.
pub fn encode(space: &Space, configuration: &Configuration) -> Vec<f32> {
    let encode_gene = |(Parameter { domain, .. }, gene): (&Parameter, Option<f64>)| match gene {
        Some(gene) if domain.is_ordered() => domain.position(gene),
        Some(gene) => gene,
        None if domain.is_ordered() => -1.0,
        None => domain.bounds().1 + 1.0,
    };
    let genes = space.parameters().iter().zip(configuration.genes());
    genes.map(|pair| encode_gene(pair) as f32).collect()
}
