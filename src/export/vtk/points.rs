//! One frame as VTK PolyData: a point for each body.

use std::io::{self, Write};

use base64::{engine::general_purpose::STANDARD, write::EncoderWriter};
use bytemuck::Pod;

use crate::export::{Frame, VERSION};

pub fn write(out: &mut impl Write, frame: &Frame) -> io::Result<()> {
    let (rows, dimensions) = (|| frame.moving.iter(), frame.moving.dimensions());
    let (count, states) = (dimensions.len(), || rows().map(|row| row.state));
    let order = if cfg!(target_endian = "little") { "LittleEndian" } else { "BigEndian" };
    writeln!(out, "<?xml version=\"1.0\"?>")?;
    writeln!(out, "<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"{order}\" header_type=\"UInt64\">")?;
    writeln!(out, "<PolyData>\n<FieldData>")?;
    numbers(out, "TimeValue", "Float64", [[frame.time]])?;
    numbers(out, "step", "UInt64", [[frame.step]])?;
    numbers(out, "rockfall_version", "UInt32", [[VERSION]])?;
    writeln!(out, "</FieldData>\n<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\">")?;

    writeln!(out, "<PointData Vectors=\"velocity\">")?;
    numbers(out, "id", "Int64", rows().map(|row| [row.id()]))?;
    numbers(out, "velocity", "Float32", states().map(|state| state.velocity.to_array()))?;
    numbers(out, "angular_velocity", "Float32", states().map(|state| state.angular_velocity.to_array()))?;
    numbers(out, "orientation", "Float32", states().map(|state| state.rotation).map(|q| [q.w, q.x, q.y, q.z]))?;
    numbers(out, "radius", "Float32", dimensions.iter().map(|body| [body.radius]))?;
    numbers(out, "size", "Float32", dimensions.iter().map(|body| body.size.to_array()))?;
    numbers(out, "mass", "Float32", states().map(|state| [state.mass]))?;
    numbers(out, "contacts", "UInt32", frame.moving.stresses.iter().map(|&(contacts, _)| [contacts]))?;
    numbers(out, "pressure", "Float32", frame.moving.stresses.iter().map(|&(_, pressure)| [pressure]))?;
    // A zero ends each name, so one within a name becomes a space.
    let names = rows().flat_map(|row| row.body.name.bytes().map(|byte| if byte == 0 { b' ' } else { byte }).chain([0]));
    element(out, "Array", "type=\"String\" Name=\"name\"", &names.collect::<Vec<_>>())?;

    writeln!(out, "</PointData>\n<Points>")?;
    numbers(out, "position", "Float64", states().map(|state| state.position.to_array()))?;
    // ParaView draws only the points that are in a cell.
    writeln!(out, "</Points>\n<Verts>")?;
    numbers(out, "connectivity", "Int32", (0..count as i32).map(|point| [point]))?;
    numbers(out, "offsets", "Int32", (0..count as i32).map(|point| [point + 1]))?;
    writeln!(out, "</Verts>\n</Piece>\n</PolyData>\n</VTKFile>")
}

fn numbers<T: Pod, const N: usize>(
    out: &mut impl Write,
    name: &str,
    kind: &str,
    tuples: impl IntoIterator<Item = [T; N]>,
) -> io::Result<()> {
    let tuples: Vec<_> = tuples.into_iter().collect();
    let count = tuples.len();
    let attributes = format!("type=\"{kind}\" Name=\"{name}\" NumberOfComponents=\"{N}\" NumberOfTuples=\"{count}\"");
    element(out, "DataArray", &attributes, bytemuck::cast_slice(&tuples))
}

/// In base64, since VTK's raw form is not XML that other programs can read.
fn element(out: &mut impl Write, tag: &str, attributes: &str, bytes: &[u8]) -> io::Result<()> {
    write!(out, "<{tag} {attributes} format=\"binary\">")?;
    let mut encoder = EncoderWriter::new(out, &STANDARD);
    encoder.write_all(&(bytes.len() as u64).to_ne_bytes())?;
    encoder.write_all(bytes)?;
    writeln!(encoder.finish()?, "</{tag}>")
}
