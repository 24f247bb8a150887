/// Comparing two spellings takes the product of their lengths.
const LONGEST_WORD: usize = 100;

/// The end of a message about an unknown word: the known word that was probably meant, else a
/// list of the known words if that is short.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &str| {
        if word.len().max(other.len()) > LONGEST_WORD {
            return 0.0;
        }
        let (word, other) = (word.to_lowercase(), other.to_lowercase());
        let abbreviates = word.len() >= 3 && other.starts_with(&word);
        let spelling = strsim::normalized_damerau_levenshtein(&word, &other);
        if abbreviates { spelling.max(0.6) } else { spelling }
    };
    let closest = known.iter().map(|k| (likeness(k), k)).max_by(|a, b| a.0.total_cmp(&b.0));
    match closest {
        Some((score, meant)) if score >= 0.6 => format!("; did you mean `{meant}`?"),
        Some(_) if known.len() <= 24 => format!("; expected one of: {}", known.join(", ")),
        _ => String::new(),
    }
}
