// Eliminates one joint of a tree into its parent. `src/cpu/solve/tree/elimination.rs` has the equations.

import package::core::joint::{inverse_of, levers_of, softened};
import package::core::math::{ZERO, diagonal_of, most3, symmetric};
import package::solve::tree::rows::JointRows;
import package::solve::tree::work::{Link, attempt, parent_of, tree_work};

// The velocities and spins that a unit impulse on each of three rows gives a body.
struct Response {
    linear: mat3x3f,
    angular: mat3x3f,
}

// `borne` is the impulse that a spring would let go.
fn eliminate(link: Link, rows: JointRows, borne: mat2x3f) {
    var anchor = symmetric(rows.give[0], ZERO);
    var coupling = mat3x3f();
    var turning = mat3x3f();
    var anchor_floor = ZERO;
    var turning_floor = 0.0;
    var pushed = Response();
    var turned = Response();
    // The parent comes last, so that its responses are left.
    for (var side = 0u; side < 2u; side++) {
        let is_a = link.parent_is_a == (side == 1u);
        let own = select(link.ends.y, link.ends.x, is_a);
        if own == NONE {
            continue;
        }
        let levers = levers_of(select(tree_work[link.own].arms[1], tree_work[link.own].arms[0], is_a), rows.linear);
        let w = tree_work[own].coupling;
        pushed = Response(tree_work[own].linear * rows.linear + transpose(w) * levers, w * rows.linear + tree_work[own].angular * levers);
        turned = Response(transpose(w) * rows.angular, tree_work[own].angular * rows.angular);
        anchor += transpose(rows.linear) * pushed.linear + transpose(levers) * pushed.angular;
        coupling += transpose(rows.angular) * pushed.angular;
        turning += transpose(rows.angular) * turned.angular;
        let rounding = tree_work[own].rounding;
        anchor_floor += rounding.x + rounding.y * diagonal_of(transpose(levers) * levers) + 1e-8 * most3(diagonal_of(tree_work[own].linear));
        turning_floor += rounding.y;
    }
    let span = attempt.span + length(tree_work[link.own].arms[0]) + length(tree_work[link.own].arms[1]);
    let anchor_rows = softened(anchor, 1e-5 * diagonal_of(anchor) + anchor_floor, TREE_GIVE / attempt.mass);
    let anchor_masses = inverse_of(anchor_rows.rows);
    // The impulse with which the anchor's rows answer a unit one on each row of turning.
    let answer = anchor_masses * transpose(coupling);
    let least = 1e-6 * diagonal_of(turning) + 1e-8 * most3(diagonal_of(turning)) + turning_floor;
    let turning_rows = softened(turning + symmetric(rows.give[1], ZERO) - coupling * answer, least, TREE_GIVE / (attempt.mass * span * span));
    let turning_masses = inverse_of(turning_rows.rows);

    turned = Response(turned.linear - pushed.linear * answer, turned.angular - pushed.angular * answer);
    let short = rows.short[0] * rows.linear - anchor_rows.give * (borne[0] * rows.linear);
    let impulse = anchor_masses * short;
    let moment = turning_masses * (rows.short[1] * rows.angular - turning_rows.give * (borne[1] * rows.angular) - short * answer);
    let parent = parent_of(link);
    let side = select(-1.0, 1.0, link.parent_is_a);
    tree_work[parent].velocity += mat2x3f(pushed.linear * impulse + turned.linear * moment, pushed.angular * impulse + turned.angular * moment) * side;
    tree_work[link.own].change = mat2x3f(rows.linear * (impulse - answer * moment), rows.angular * moment);

    let push_linear = anchor_masses * transpose(pushed.linear);
    let turn_linear = turning_masses * transpose(turned.linear);
    tree_work[parent].linear -= pushed.linear * push_linear + turned.linear * turn_linear;
    tree_work[parent].coupling -= pushed.angular * push_linear + turned.angular * turn_linear;
    tree_work[link.own].gain[0] = rows.linear * (push_linear - answer * turn_linear) * -side;
    tree_work[link.own].gain[2] = rows.angular * turn_linear * -side;
    let push_angular = anchor_masses * transpose(pushed.angular);
    let turn_angular = turning_masses * transpose(turned.angular);
    tree_work[parent].angular -= pushed.angular * push_angular + turned.angular * turn_angular;
    tree_work[link.own].gain[1] = rows.linear * (push_angular - answer * turn_angular) * -side;
    tree_work[link.own].gain[3] = rows.angular * turn_angular * -side;
}

// A joint's impulse on a, given what later joints did to its parent.
fn substituted(link: Link) -> mat2x3f {
    let later = tree_work[parent_of(link)].later;
    let linear = tree_work[link.own].gain[0] * later[0] + tree_work[link.own].gain[1] * later[1];
    let angular = tree_work[link.own].gain[2] * later[0] + tree_work[link.own].gain[3] * later[1];
    return tree_work[link.own].change + mat2x3f(linear, angular);
}
