// The table of each body's contacts by colour.

// Where the word lies that names the contact of one colour of the body with this solver index.
fn adjacency_index(body: u32, colour: u32) -> u32 {
    return colour * (plan.moving + 1u) + body;
}
