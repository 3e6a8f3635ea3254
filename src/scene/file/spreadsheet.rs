//! Rows of cells, as spreadsheets, scripts and people save them.

use std::str::FromStr;

use crate::scene::text;

pub type Parsed<T> = Result<T, String>;

/// What may stand between numbers in a file that has no semicolons.
pub const SEPARATORS: [char; 3] = [',', ' ', '\t'];

pub struct Spreadsheet {
    pub delimiter: u8,
    text: String,
}

impl Spreadsheet {
    pub fn new(text: &str) -> Self {
        // `csv` miscounts lines after empty ones, so each is given a space.
        let is_blank = |line: &str| uncommented(line).trim().is_empty();
        let lines: Vec<_> = text::lines(text).map(|line| if is_blank(line) { " " } else { line }).collect();
        // The last row decides, since a title may hold anything.
        let last_row = lines.iter().rfind(|line| **line != " ").map_or("", |line| uncommented(line));
        let delimiter =
            [b';', b'\t'].into_iter().find(|mark| last_row.trim().as_bytes().contains(mark)).unwrap_or(b',');
        Self { delimiter, text: lines.join("\n") }
    }

    /// Gives `add` each row's cells and its line. An error names its line.
    pub fn each_row(&self, mut add: impl FnMut(&[&str], u64) -> Parsed<()>) -> Parsed<()> {
        let mut reader = csv::ReaderBuilder::new();
        for record in reader
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter)
            .from_reader(self.text.as_bytes())
            .into_records()
        {
            let record = record.map_err(|error| error.to_string())?;
            let line = record.position().map_or(0, csv::Position::line);
            add(&cells(&record), line).map_err(|problem| format!("line {line}: {problem}"))?;
        }
        Ok(())
    }
}

/// Up to the first `#`, unless that starts a spreadsheet's error value, such as `#N/A` or `#DIV/0!`.
fn uncommented(text: &str) -> &str {
    let Some((content, rest)) = text.split_once('#') else { return text };
    let word = rest.split([',', ';', '\t', '"']).next().unwrap_or_default().trim_end();
    let is_error = matches!(word, "N/A" | "NV") || word.ends_with(['!', '?']) && !word.contains(char::is_lowercase);
    if is_error && !word.contains(' ') { text } else { content }
}

/// Trimmed, without a comment, and without empty ones at the end.
fn cells(record: &csv::StringRecord) -> Vec<&str> {
    let count = record.iter().position(|cell| uncommented(cell) != cell).map_or(record.len(), |at| at + 1);
    let contents = record.iter().take(count).map(uncommented);
    let is_padding = |letter: char| letter.is_whitespace() || letter == '"';
    let mut cells: Vec<_> = contents.map(|cell| cell.trim_matches(is_padding).trim_end_matches(',')).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

pub fn number<T: FromStr>(cell: &str) -> Option<T> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse()).ok()
}

/// The first number with each decimal mark, as a message names it. Either mark might group thousands instead.
#[derive(Default)]
pub struct Marks {
    point: Option<String>,
    comma: Option<String>,
    /// Whether some comma cannot be one that groups thousands.
    comma_is_decimal: bool,
}

impl Marks {
    pub fn note(&mut self, cell: &str, line: u64) {
        let named = || format!("{cell} on line {line}");
        if let Some((whole, fraction)) = cell.split_once(',') {
            self.comma.get_or_insert_with(named);
            self.comma_is_decimal |= fraction.len() != 3 || whole.trim_start_matches('-').starts_with('0');
        } else if cell.contains('.') {
            self.point.get_or_insert_with(named);
        }
    }

    pub fn check(self, delimiter: u8) -> Parsed<()> {
        let problem = match (self.point, self.comma) {
            (Some(point), Some(comma)) => format!("{point} and {comma} have different decimal marks"),
            (None, Some(comma)) if delimiter == b',' && !self.comma_is_decimal => {
                format!("the comma of {comma} may mark decimals or thousands")
            }
            _ => return Ok(()),
        };
        Err(format!("{problem}; save the numbers with decimal points, and no mark for thousands"))
    }
}
