use std::fmt;
use std::str::FromStr;

/// A formula in conjunctive normal form. It parses from, and prints as, DIMACS.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cnf {
    /// Variables are numbered from 1 to this.
    pub variables: usize,
    /// A negative literal is its variable's negation.
    pub clauses: Vec<Vec<i32>>,
}

/// Why a text is not DIMACS.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("line {line}: `{word}` is not a literal")]
pub struct CnfError {
    line: usize,
    word: String,
}

impl Cnf {
    /// Whether an assignment, with variable 1 first, makes every clause true.
    pub fn is_satisfied_by(&self, model: &[bool]) -> bool {
        let is_true =
            |&literal: &i32| model.get(literal.unsigned_abs() as usize - 1) == Some(&(literal > 0));
        self.clauses.iter().all(|clause| clause.iter().any(is_true))
    }
}

impl FromStr for Cnf {
    type Err = CnfError;

    fn from_str(text: &str) -> Result<Self, CnfError> {
        let (mut cnf, mut clause) = (Cnf::default(), Vec::new());
        // SATLIB's files end with a line of `%`.
        let lines = text.lines().map(str::trim_start).take_while(|line| !line.starts_with('%'));
        for (line, number) in lines.zip(1..).filter(|(line, _)| !line.starts_with(['c', 'p'])) {
            for word in line.split_ascii_whitespace() {
                match word
                    .parse::<i32>()
                    .map_err(|_| CnfError { line: number, word: word.into() })?
                {
                    0 => cnf.clauses.push(std::mem::take(&mut clause)),
                    literal => {
                        cnf.variables = cnf.variables.max(literal.unsigned_abs() as usize);
                        clause.push(literal);
                    }
                }
            }
        }
        cnf.clauses.extend((!clause.is_empty()).then_some(clause));
        Ok(cnf)
    }
}

impl fmt::Display for Cnf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "p cnf {} {}", self.variables, self.clauses.len())?;
        for clause in &self.clauses {
            clause.iter().try_for_each(|literal| write!(f, "{literal} "))?;
            writeln!(f, "0")?;
        }
        Ok(())
    }
}
