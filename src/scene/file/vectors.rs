//! The table of a wind or current field: a vector a row, as spreadsheets, scripts and people save it.

use glam::Vec3;

use super::spreadsheet::{Marks, Parsed, SEPARATORS, Spreadsheet, number};

/// An error names its line.
pub fn parse(text: &str) -> Parsed<Vec<Vec3>> {
    let sheet @ Spreadsheet { delimiter, .. } = &Spreadsheet::new(text);
    let mut table =
        Table { delimiter: *delimiter, columns: Columns::IN_ORDER, marks: Marks::default(), vectors: Vec::new() };
    sheet.each_row(|cells, line| table.add_row(cells, line))?;
    table.marks.check(*delimiter)?;
    Ok(table.vectors)
}

struct Table {
    delimiter: u8,
    columns: Columns,
    marks: Marks,
    vectors: Vec<Vec3>,
}

impl Table {
    fn add_row(&mut self, cells: &[&str], line: u64) -> Parsed<()> {
        let words: Vec<_> =
            cells.iter().flat_map(|cell| cell.split(SEPARATORS)).filter(|word| !word.is_empty()).collect();
        let filled: Vec<_> = cells.iter().copied().filter(|cell| !cell.is_empty()).collect();
        // Where the three columns are all that there is, it does not matter what separates them.
        let readings = match (self.columns.count, self.delimiter) {
            (3, b';') => &[&filled[..]][..],
            (3, _) => &[&filled[..], &words[..]],
            _ => &[cells],
        };
        if let Some((picked, vector)) = readings.iter().find_map(|cells| self.columns.read(cells)) {
            picked.iter().for_each(|cell| self.marks.note(cell, line));
            self.vectors.push(vector);
            return Ok(());
        }
        let numbers = words.iter().filter(|word| number::<f32>(word).is_some()).count();
        if words.is_empty() {
            Ok(())
        } else if self.vectors.is_empty() && 2 * numbers <= words.len() {
            self.columns = Columns::named(cells)?.unwrap_or(self.columns);
            Ok(())
        } else if numbers == words.len() && filled.len() > self.columns.count {
            let advice = "name the columns u, v and w in a header; with decimal commas, separate cells by semicolons";
            Err(format!("a row needs three numbers, and this has {}: {advice}", filled.len()))
        } else {
            let row: String = cells.join(" | ").chars().take(80).collect();
            Err(format!("a row needs three numbers, and this is {row:?}"))
        }
    }
}

#[derive(Clone, Copy)]
struct Columns {
    /// The columns of the x, y and z components.
    picked: [usize; 3],
    count: usize,
}

/// What a heading names: u, v, w or the like of `vx` and `wind_x`; or a bare x, y or z, which may be a position.
#[derive(Clone, Copy, PartialEq)]
enum Heading {
    Component(usize),
    Bare(usize),
}

impl Heading {
    fn of(cell: &str) -> Option<Self> {
        let name = cell.split(['(', '[']).next()?.to_lowercase();
        let words: Vec<_> =
            name.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        words.iter().rev().find_map(|word| match *word.as_bytes() {
            [axis @ b'x'..=b'z'] if words.len() == 1 => Some(Self::Bare((axis - b'x').into())),
            [axis @ b'x'..=b'z'] | [b'u'..=b'w', axis @ b'x'..=b'z'] => Some(Self::Component((axis - b'x').into())),
            [axis @ b'u'..=b'w'] => Some(Self::Component((axis - b'u').into())),
            _ => None,
        })
    }
}

impl Columns {
    const IN_ORDER: Self = Self { picked: [0, 1, 2], count: 3 };

    /// `None` for a row that does not name each axis once, such as a title or a row of units.
    fn named(cells: &[&str]) -> Parsed<Option<Self>> {
        let words = cells.iter().flat_map(|cell| cell.split(SEPARATORS));
        let words: Vec<_> = words.filter(|word| word.starts_with(char::is_alphabetic)).collect();
        let cells = if cells.len() < 3 && words.len() == 3 { &words } else { cells };
        let headings: Vec<_> = cells.iter().map(|cell| Heading::of(cell)).collect();
        let find = |kind: fn(usize) -> Heading| {
            let only = |axis| {
                let mut found = (0..headings.len()).filter(|&column| headings[column] == Some(kind(axis)));
                found.next().filter(|_| found.next().is_none())
            };
            Some(Self { picked: [only(0)?, only(1)?, only(2)?], count: cells.len() })
        };
        match (find(Heading::Component), find(Heading::Bare)) {
            (Some(_), Some(_)) => Err("the columns x, y and z give positions, which are not read: \
                sort the rows so that x runs fastest, then y, then z, and remove those columns"
                .into()),
            (None, bare) => Ok(bare.filter(|_| cells.iter().filter(|cell| !cell.is_empty()).count() == 3)),
            (components, None) => Ok(components),
        }
    }

    /// The cells that a row's vector is in, and the vector.
    fn read<'a>(&self, cells: &[&'a str]) -> Option<([&'a str; 3], Vec3)> {
        let [x, y, z] = self.picked.map(|column| cells.get(column).copied().filter(|_| cells.len() <= self.count));
        let [x, y, z] = [x?, y?, z?];
        Some(([x, y, z], Vec3::new(number(x)?, number(y)?, number(z)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_table_gives_the_same_vectors() {
        let forms = [
            "1.5 0 -2\n3\t4,5 # a comment; with, marks\n",
            "1.5,\t0,\t-2\r3,\t4,\t5\r",
            "any words at all\n,1.5,,0,-2,\n\n3, 4, 5\t\n# the end; really",
            "\"u\",\"v\",\"w\"\n\"1.5\",\"0\",\"-2\"\n\"3\", \"4\", \"5\"",
            "u,v,w\n\"1,5\",0,\u{2212}2\n3,4,5",
            "sep=;\r\nu;v;w\r\n1,5;0;-2,0E+00\r\n;;\r\n3;4;5\r\n;;\r\n",
            "u\tv\tw\n1,5\t0\t-2\n3\t4\t5",
            "\"Tunnel, run #3\",,\nExported,2024,\n,,\nW (m/s),U (m/s),V (m/s)\nm/s,m/s,m/s\n-2,1.5,0\n5,3,4",
            "z y x\n-2 0 1.5\n5 4 3",
            ",v_y,v_x,v_z,note\n0,0,1.5,-2,calm\n1,4,3,5,",
            "U:0,U:1,U:2\n1.5,0,-2\n3,4,5",
        ];
        for form in forms {
            assert_eq!(parse(form), Ok(vec![Vec3::new(1.5, 0.0, -2.0), Vec3::new(3.0, 4.0, 5.0)]), "{form:?}");
        }
    }

    #[test]
    fn what_is_wrong_or_ambiguous_is_named() {
        let cases = [
            ("1 0 0\n\n# up\n0 1\n", "line 4: a row needs three numbers"),
            ("u;v;w\n1,5;;0", "line 2"),
            (",u,v,w\n0,1.5,,0", "line 2"),
            ("1,0,0\n1,n/a,0", "n/a"),
            ("u,v,w\n1,5,0,0", "semicolons"),
            ("x,y,z,u,v,w\n0,0,0,1,0,0", "positions"),
            ("1,5;0;0\n1.234;0;0", "1.234 on line 2 and 1,5 on line 1"),
            ("\"1,234\",0,0", "decimals or thousands"),
        ];
        for (table, cause) in cases {
            let problem = parse(table).unwrap_err();
            assert!(problem.contains(cause), "{table:?}: {problem}");
        }
    }
}
