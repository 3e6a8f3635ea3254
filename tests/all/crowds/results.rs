//! The files that a study of a crowd reads.

use crate::{
    cli::{Lab, assert_fails},
    support::near,
};

const HALL: &str = r#"
[crowd]
walkable = "POLYGON ((0 0, 6 0, 6 3, 0 3, 0 0))"

[[crowd.storey]]
name = "upper"
walkable = "POLYGON ((0 0, 6 0, 6 3, 0 3, 0 0))"
elevation = 3

[[crowd.goal]]
name = "=out"
area = "POLYGON ((5 0, 6 0, 6 3, 5 3, 5 0))"

[[crowd.goal]]
name = "balcony"
storey = "upper"
area = "POLYGON ((5 0, 6 0, 6 3, 5 3, 5 0))"

[[crowd.line]]
name = "middle"
from = [4, 0]
to = [4, 3]

[[crowd.group]]
name = "early"
positions = [[3, 0.7], [1, 2.2]]
speed = 1
speed_sd = 0
goal = "=out"

[[crowd.group]]
name = "late"
storey = "upper"
positions = [[1.2, 1.2]]
delay = 60
goal = "balcony"
"#;

#[test]
fn a_run_lists_arrivals_crossings_and_densities() {
    let lab = Lab::new();
    lab.write("hall.toml", HALL);
    let files = "--people people.csv --flows flows.csv --density map.csv --density map.png --out tracks.txt";
    let said = lab.must(&format!("run hall.toml --backend cpu --seconds 5 --every 10 {files}"));
    assert!(said.contains("line \"middle\": 2 forward, 0 backward, 0.50 a second"), "{said}");
    let (people, flows) = (lab.rows("people.csv"), lab.rows("flows.csv"));
    let told: Vec<_> = people.iter().map(|row| (&row[0], &row[1], &row[2])).collect();
    assert_eq!(told, [("0", "early", "'=out"), ("1", "early", "'=out"), ("2", "late", "")]);
    near(people[1][4].parse::<f64>().unwrap(), 4.15, 0.1);
    assert_eq!(
        flows.iter().map(|row| (&row[2], &row[3], &row[5])).collect::<Vec<_>>(),
        [("middle", "0", "1"), ("middle", "1", "1")]
    );
    assert!(lab.read("map.csv").ends_with("\n3.0,1.25,1.25,4.0,4.0\n"));
    assert!(lab.read("tracks.txt").contains("\n2 0 1.2000 1.2000 3.8500\n"));

    let mut png = png::Decoder::new(std::io::Cursor::new(std::fs::read(lab.0.path().join("map.png")).unwrap()))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; png.output_buffer_size().unwrap()];
    png.next_frame(&mut pixels).unwrap();
    // The darkest colour fills the square of the one who stands: 0.5 m at 200 pixels a metre.
    assert_eq!(pixels.as_chunks().0.iter().filter(|&&pixel| pixel == [85, 0, 60]).count(), 100 * 100);

    assert_fails(lab.command("run drop.toml --density map.png").output(), 2, "needs a [crowd]");
    assert_fails(lab.command("run hall.toml --density map.png --density-cell 0").output(), 2, "cell");
    assert_fails(lab.command("render hall.toml --steps 0 --storey uper --out one.png").output(), 2, "\"upper\"");
}

#[test]
fn a_picture_of_one_storey_shows_the_people_under_a_floor() {
    use rockfall::{Group, Scene, Shot};
    let walker = Group::at([[2.0, 1.5]]).color([1.0, 0.0, 0.0]).goal("east");
    let mut world = crate::support::on_cpu(&Scene::new().crowd(super::buildings::house().group(walker)));
    let shot = Shot::new([80, 60]).look([2.0, 9.0, -1.0], [2.0, 0.0, -1.5]);
    let seen = [shot.clone(), shot.clone().storey("upper"), shot.storey("ground")].map(|shot| {
        let picture = shot.take(&mut world, crate::support::gpu()).unwrap();
        picture.pixels().iter().any(|&[red, green, _]| red / 2 > green)
    });
    assert_eq!(seen, [false, false, true]);
}
