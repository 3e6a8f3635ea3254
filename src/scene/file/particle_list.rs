//! A list of particles: a table with a row for each, or NumPy's arrays.

use glam::{DVec3, Vec3};

use super::spreadsheet::{Marks, Parsed, SEPARATORS, Spreadsheet, number};
use crate::{
    Error,
    scene::{ListedParticle, check::Check, text},
};

const ORDERS: &str = "x, y and z; then, if wanted, the radius; then, if wanted, vx, vy and vz";

/// The list is not empty. An error names its line or row.
pub fn parse(bytes: &[u8]) -> Parsed<Vec<ListedParticle>> {
    let is_numpy = bytes.starts_with(b"\x93NUMPY") || bytes.starts_with(b"PK\x03\x04");
    let list = if is_numpy { arrays(bytes)? } else { table(&text::decode(bytes))? };
    if list.is_empty() { Err(format!("it lists no particles; a row needs {ORDERS}")) } else { Ok(list) }
}

#[cfg(feature = "import")]
fn arrays(bytes: &[u8]) -> Parsed<Vec<ListedParticle>> {
    let (numbers, width) = crate::scene::import::numpy::rows(bytes, ["position", "radius", "velocity"])?;
    rows(&numbers, width)
}

/// Numbers in rows of `width`, with no header.
pub fn rows(numbers: &[f64], width: usize) -> Parsed<Vec<ListedParticle>> {
    let columns = Columns::in_order(width).ok_or_else(|| format!("it has {width} columns, and needs {ORDERS}"))?;
    let listed = |(index, row): (usize, &[f64])| {
        columns.read(|column| Ok(row[column])).map_err(|problem| format!("row {index}, counting from 0: {problem}"))
    };
    numbers.chunks(width).enumerate().map(listed).collect()
}

#[cfg(not(feature = "import"))]
fn arrays(_: &[u8]) -> Parsed<Vec<ListedParticle>> {
    Err("loading it needs Rockfall's `import` feature".into())
}

fn table(text: &str) -> Parsed<Vec<ListedParticle>> {
    let (sheet, mut marks) = (Spreadsheet::new(text), Marks::default());
    let (mut columns, mut list, mut frame) = (None::<Columns>, Vec::new(), None);
    sheet.each_row(|cells, line| {
        let words: Vec<_> =
            cells.iter().flat_map(|cell| cell.split(SEPARATORS)).filter(|word| !word.is_empty()).collect();
        let cells = if cells.len() == 1 && sheet.delimiter == b',' { &words } else { cells };
        let numbers = words.iter().filter(|word| number::<f64>(word).is_some()).count();
        if words.is_empty() {
            return Ok(());
        }
        if list.is_empty() && 2 * numbers <= words.len() && !columns.is_some_and(|known| known.has_numbers(cells)) {
            columns = Columns::named(cells)?.or(columns);
            return columns.map_or(Ok(()), |known| known.check_units(cells));
        }
        let unnamed =
            || format!("with no header that names x, y and z, a row needs {ORDERS}; this has {} cells", cells.len());
        let known = *columns.insert(columns.or(Columns::in_order(cells.len())).ok_or_else(unnamed)?);
        if cells.len() > known.count {
            let advice = "with decimal commas, separate cells by semicolons";
            return Err(format!("it has {} cells, and the table has {} columns; {advice}", cells.len(), known.count));
        }
        let step = known.step.and_then(|column| cells.get(column)).map(|cell| cell.to_string());
        if *frame.get_or_insert_with(|| step.clone()) != step {
            return Err("a second step begins here; keep the rows of one".into());
        }
        list.push(known.read(|column| {
            let cell = cells.get(column).copied().unwrap_or_default();
            marks.note(cell, line);
            let shown = || cell.chars().take(40).collect::<String>();
            number(cell).ok_or_else(|| format!("column {} needs a number, and has {:?}", column + 1, shown()))
        })?);
        Ok(())
    })?;
    marks.check(sheet.delimiter).map(|()| list)
}

#[derive(Clone, Copy)]
struct Columns {
    position: [usize; 3],
    /// With the factor that makes it a radius.
    size: Option<(usize, f64)>,
    velocity: Option<[usize; 3]>,
    /// A run's own CSV may hold many frames.
    step: Option<usize>,
    count: usize,
}

impl Columns {
    fn in_order(count: usize) -> Option<Self> {
        let (size, velocity) =
            ((count % 3 == 1).then_some((3, 1.0)), (count > 4).then(|| [3, 2, 1].map(|back| count - back)));
        matches!(count, 3 | 4 | 6 | 7).then_some(Self { position: [0, 1, 2], size, velocity, step: None, count })
    }

    /// `None` for a row that does not name x, y and z, such as a title or a row of units.
    fn named(cells: &[&str]) -> Parsed<Option<Self>> {
        let name = |cell: &&str| {
            let name = cell.split(['(', '[', '/']).next().unwrap_or_default().to_lowercase();
            name.trim_end_matches("_m").replace(|letter: char| !letter.is_alphanumeric(), "")
        };
        let names: Vec<_> = cells.iter().map(name).collect();
        let find = |wanted: &[String]| {
            let mut found = (0..names.len()).filter(|&column| wanted.contains(&names[column]));
            match (found.next(), found.next()) {
                (Some(first), Some(second)) => {
                    Err(format!("{:?} and {:?} name the same thing", cells[first], cells[second]))
                }
                (first, _) => Ok(first),
            }
        };
        let vector = |prefixes: &[&str], bare: [&str; 3]| {
            let [x, y, z] = [("x", 0), ("y", 1), ("z", 2)].map(|(letter, axis)| {
                let forms = prefixes.iter().flat_map(|prefix| [format!("{prefix}{letter}"), format!("{prefix}{axis}")]);
                find(&forms.chain([bare[axis].into()]).collect::<Vec<_>>())
            });
            Ok::<_, String>([x?, y?, z?])
        };
        let [Some(x), Some(y), Some(z)] = vector(&["p", "pos", "position", "points"], ["x", "y", "z"])? else {
            return Ok(None);
        };
        let velocity = match vector(&["v", "vel", "velocity"], ["u", "v", "w"])? {
            [Some(x), Some(y), Some(z)] => Some([x, y, z]),
            [None, None, None] => None,
            _ => return Err("a velocity needs all of vx, vy and vz".into()),
        };
        let any = |names: &[&str]| find(&names.iter().map(|&name| name.into()).collect::<Vec<_>>());
        let radius = any(&["r", "rad", "radius"])?.map(|column| (column, 1.0));
        let size = radius.or(any(&["d", "diam", "diameter"])?.map(|column| (column, 0.5)));
        Ok(Some(Self { position: [x, y, z], size, velocity, step: any(&["step"])?, count: cells.len() }))
    }

    fn has_numbers(&self, cells: &[&str]) -> bool {
        self.position.iter().any(|&column| cells.get(column).is_some_and(|cell| number::<f64>(cell).is_some()))
    }

    /// Of a header, or of a row of units under it.
    fn check_units(&self, cells: &[&str]) -> Parsed<()> {
        let used =
            self.position.into_iter().chain(self.size.map(|size| size.0)).chain(self.velocity.into_iter().flatten());
        let is_other = |word: &str| matches!(word, "mm" | "cm" | "dm" | "km" | "um" | "µm" | "μm" | "in" | "ft");
        let has_other = |cell: &&&str| cell.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(is_other);
        match used.filter_map(|column| cells.get(column)).find(has_other) {
            Some(cell) => Err(format!("{cell:?} is not in metres; convert the numbers")),
            None => Ok(()),
        }
    }

    fn read(&self, mut cell: impl FnMut(usize) -> Parsed<f64>) -> Parsed<ListedParticle> {
        let mut vector = |[x, y, z]: [usize; 3]| Ok::<_, String>(DVec3::new(cell(x)?, cell(y)?, cell(z)?));
        let (position, velocity) = (vector(self.position)?, self.velocity.map(vector).transpose()?);
        let radius = self.size.map(|(column, factor)| cell(column).map(|size| (size * factor) as f32)).transpose()?;
        let listed = ListedParticle { position, radius, velocity: velocity.map_or(Vec3::ZERO, DVec3::as_vec3) };
        listed.validate(Check::new("particle", "")).map(|()| listed).map_err(|error| match error {
            Error::Invalid { key, problem, .. } => format!("its {key} {problem}"),
            other => other.to_string(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_table_gives_the_same_particles() {
        let forms = [
            "1.5 0 -2 0.25 1 2 3\n\n3 4 5 0.5 0 0 0 # the last\n",
            "X,Y,Z,Radius,VX,VY,VZ\r\n1.5,0,-2,0.25,1,2,3\r\n,,,,,,\r\n3,4,5,0.5,0,0,0",
            "Sample 3;;\nx (m);y (m);z (m);diameter [m];u;v;w\nm;m;m;m;m/s;m/s;m/s\n1,5;0;-2;0,5;1;2;3\n3;4;5;1;0;0;0",
            ",name,r,vz,vy,vx,z,y,x\n0,coarse sand,0.25,3,2,1,-2,0,1.5\n1,,0.5,0,0,0,5,4,3",
            "radius\tvelocity:0\tvelocity:1\tvelocity:2\tPoints:0\tPoints:1\tPoints:2\n.25\t1\t2\t3\t1.5\t0\t-2\n.5\t0\t0\t0\t3\t4\t5",
        ];
        let wanted = [
            (DVec3::new(1.5, 0.0, -2.0), Some(0.25), Vec3::new(1.0, 2.0, 3.0)),
            (DVec3::new(3.0, 4.0, 5.0), Some(0.5), Vec3::ZERO),
        ];
        for form in forms {
            let found: Vec<_> =
                parse(form.as_bytes()).unwrap().iter().map(|own| (own.position, own.radius, own.velocity)).collect();
            assert_eq!(found, wanted, "{form:?}");
        }
    }

    #[test]
    fn a_bad_row_is_named_with_its_line() {
        let cases = [
            ("x,y,z,r\n0,0,0,0.1\n\n0,n/a,0,0.1", "line 4: column 2 needs a number, and has \"n/a\""),
            ("x,y,z,r\n0,0,0,-1", "line 2: its radius must be from"),
            ("x,y,z,r\n0,NaN,0,1", "line 2: its position must be from"),
            ("0,0,0,0.1\n1,1,1", "line 2: column 4 needs a number"),
            ("0,0,0\n1,1,1,0.1", "line 2: it has 4 cells"),
            ("0,0,0,1,2", "line 1: with no header"),
            ("x (mm),y (mm),z (mm)\n0,0,0", "not in metres"),
            ("x,y,z,vx\n0,0,0,1", "all of vx, vy and vz"),
            ("x,y,z,x\n0,0,0,1", "the same thing"),
            ("step,x,y,z\n0,0,0,0\n1,0,0,0", "line 3: a second step"),
            ("x,y,z\n", "no particles"),
        ];
        for (table, cause) in cases {
            let problem = parse(table.as_bytes()).unwrap_err();
            assert!(problem.contains(cause), "{table:?}: {problem}");
        }
    }
}
