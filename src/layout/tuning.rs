//! Tolerances and gains. "Of size" is a share of the inner radius of the smaller dynamic body.

constants! {
    /// Of size: bodies this near get a contact, on top of what their motion needs.
    MARGIN: f32 = 0.04;
    /// Of size: bodies this near count as touching.
    TOUCH: f32 = 0.01;
    /// Of size: lengths that differ by less are the same.
    SLOP: f32 = 0.002;
    /// Of size: a step up of less is a seam, and one of more is a kerb.
    SEAM: f32 = 0.004;
    /// Of size: a contact is found afresh once its bodies have moved this far against each other.
    REUSE: f32 = 0.03;
    /// Of size: contact points nearer each other than this are one.
    WELD: f32 = 0.02;
    /// The rounding error of a length, as a share of the lengths that it was computed from.
    ROUNDING: f32 = 4e-7;
    /// Normals with a larger cosine than these are the same, and alike.
    SAME: f32 = 0.99999;
    ALIKE: f32 = 0.9;
    /// A face that is nearer edge-on than this cosine is no face to cut contact points to.
    STEEPEST: f32 = 0.1;
    /// Of the slop: what a curved surface's normal must gain to be chosen. It has no flat to settle on, so that is little.
    CURVED_SLOP: f32 = 0.05;
    /// Newton steps toward the point of a cylinder's rim that is nearest to an edge, or to another rim.
    RIM_STEPS: u32 = 8;
    /// Corners of the polygon that gives a cylinder's cap its contact points.
    CAP_CORNERS: u32 = 8;
    /// Radians: a cap that tilts less keeps those corners where its body has them.
    LEVEL_CAP: f32 = 1e-4;
    /// Of its radius: an edge that is this near a cylinder's line of contact, and runs along it, lies against it.
    SIDE_WIDTH: f32 = 0.03;
    /// The most advances toward a time of impact.
    SWEEP_STEPS: u32 = 12;
    /// A sweep's last plane is out of reach even if the path is longer by this share.
    SWEEP_SPARE: f32 = 0.25;
    /// Of size: a pair is tracked if turning takes its surfaces this far from straight paths in a step,
    TRACKED_CURVE: f32 = 0.02;
    /// or if it is anchored and they move this far against each other.
    TRACKED_TRAVEL: f32 = 0.5;
    /// m/s²: or if it takes this acceleration to stay with a large body as it turns.
    TRACKED_PULL: f32 = 2.0;

    /// The share of an overlap that a substep pushes out.
    PUSH: f32 = 0.2;
    /// The share of its impulse that a contact lets go each substep. It makes contacts soft, with a stiffness of
    /// effective mass × `PUSH` / (`YIELD` × h²), and so keeps a pile steady although its solve never converges.
    /// It must be above `PUSH` / 2, or the slow modes of a stack or of a heavy load grow.
    YIELD: f32 = 0.13;
    /// m/s: overlaps part no faster. The push moves bodies, and leaves them no speed.
    MAX_PUSH_SPEED: f32 = 1.0;
    /// Seconds in which a rest offset takes up the overlap of a level contact. A heavy load sways if it is quicker.
    LEVEL_REST_TIME: f32 = 1.0;
    /// A contact is level if the cosine between its normal and gravity is above this.
    LEVEL: f32 = 0.995;
    /// The same for any other contact, and the seconds in which an unloaded contact gives its offset back.
    REST_TIME: f32 = 0.25;
    /// Seconds after which the offset of a contact that is not level stops growing. A wedged body cannot lose
    /// its overlap, and would be squeezed ever harder until the pile jolted.
    SETTLING_TIME: f32 = 3.0;
    /// Of size: the largest rest offset.
    MAX_REST_OFFSET: f32 = 0.25;
    /// m/s and rad/s: a joint that has been pulled apart closes no faster.
    MAX_JOINT_SPEED: f32 = 20.0;
    /// The share of a joint's error that its tree takes out in a substep.
    TREE_PUSH: f32 = 0.5;
    /// The most times that a tree is solved in one pass. It is solved again if a limit lets go, a joint breaks, or
    /// its loads or spins are not what was expected.
    TREE_TRIES: u32 = 6;
    /// In how many of those a limit or a motor may take hold. In the rest they can only let go, or several could take
    /// turns for ever, and the last solve would leave the joints open.
    TREE_ENGAGING_TRIES: u32 = 3;
    /// The share of the inertia added to a chain's links that loses its momentum in a substep. It stills the vibrations
    /// that are too fast to follow.
    TREE_DAMPING: f32 = 0.1;
    /// A push that would raise a chain's kinetic energy by more than this share only moves it.
    TREE_GAIN: f32 = 0.02;
    /// Of a joint's arm: the error from turning that is left for the next substep to take out.
    TREE_ERROR: f32 = 3e-4;
    /// Of the mobility that a tree has as one rigid body: a row that is left less than this is nearly held by the others
    /// already, as in a straight bridge. It is given the rest as a spring's, or its load would have no bound.
    TREE_GIVE: f32 = 0.05;
    /// Of a pivot's rounding error: the compliance of a redundant row, when that of `TREE_GIVE` is below the error.
    /// If the row were skipped instead, its warm-start impulse would never decay.
    WEAK_GIVE: f32 = 100.0;
    /// Of its length: a rope with less slack than this is first tried as if it were taut.
    TAUT: f32 = 1e-3;
    /// 1/s: a servo closes on its target at this times the way left. A faster one would overshoot when it is weak.
    SERVO_RATE: f32 = 30.0;
    /// Metres or radians: a servo that is this near its target lets its bodies sleep.
    SERVO_ERROR: f32 = 1e-3;
    /// Of a ball joint's friction: the excess that is not worth solving its tree again for.
    FRICTION_EXCESS: f32 = 0.05;
    /// The friction between the faces of a bond, which adds to its strength in shear while it is pressed.
    BOND_FRICTION: f32 = 0.6;
    /// Sweeps over a contact's own points, each time it is solved.
    POINT_SWEEPS: u32 = 2;
    /// The same for a bounce, which gets no second try.
    BOUNCE_SWEEPS: u32 = 12;
    /// m/s: anything slower is no bounce.
    LEAST_BOUNCE: f32 = 1e-4;
    /// An impact is faster than this many times the speed of sleep, on top of what falls in two substeps.
    IMPACT_SPEED: f32 = 4.0;
    /// Rounds of bidding for colours in a step. Contacts that lose them all bid again in the next.
    COLOUR_ROUNDS: u32 = 10;

    /// A supported body is still below this × √(inner radius) m/s: 2% of the speed of a fall of half that radius.
    SLEEP_SPEED: f32 = 0.06;
    /// The share of that speed for a body that nothing supports, which may be drifting.
    ADRIFT: f32 = 1e-3;
    /// Seconds of stillness before sleep.
    SLEEP_TIME: f32 = 0.5;
    /// A body's forces balance if in a second they would change its speed by less than this share of that of sleep.
    BALANCED: f32 = 0.2;
    /// A steady acceleration ends stillness once it has changed the speed by twice that of sleep. One that would by now
    /// have changed it by this many times that is only jitter.
    JITTER: f32 = 2.5;
    /// How many contacts deep a disturbance wakes bodies within one step.
    WAKE_DEPTH: u32 = 8;
    /// How many contacts deep a moving kinematic body keeps bodies awake, however slowly it carries them.
    CARRY_DEPTH: u32 = 63;
    /// A one-way body bears what meets it within this cosine of its +y, and has sunk in by less than this share of its size.
    ONE_WAY_COSINE: f32 = 0.5;
    ONE_WAY_DEPTH: f32 = 0.25;
    /// Characters weigh on a body with at most this many times its own mass, which its contacts can still bear.
    MOST_WEIGHT: f32 = 20.0;
    /// For probes, a body may lie this many cells outside its AABB of the last step, and keep its place in the grid.
    GRID_PLAY: f32 = 0.25;

    /// Of size: the centre of a body stays this far from fixed and kinematic faces, whatever pushes it.
    GUARD: f32 = 0.1;
    /// Of size: a body that moves less in a step cannot reach a face unless it has sunk into it.
    GUARDED_SHIFT: f32 = 0.25;
    /// Of size: a body that ends a step this far from its expected path has been struck.
    STRUCK: f32 = 0.5;
    /// A velocity, or a change of one, is as good as infinite from here on: its square is near the top of an `f32`.
    NEAR_INFINITY: f32 = 1e15;
    /// Metres from the origin at which a body stops, so that differences of tiles fit an `i32`.
    FARTHEST_TILE: i32 = 1_000_000_000;
    /// Radians: the most that a tumbling body turns in one part of a step.
    TUMBLE_ANGLE: f32 = 0.25;
    /// The most such parts. A body that would turn over a radian in each keeps the axis of its spin.
    TUMBLE_PARTS: f32 = 16.0;
    /// Drag coefficients in air.
    SPHERE_DRAG: f32 = 0.47;
    CAPSULE_DRAG: f32 = 0.8;
    POLYTOPE_DRAG: f32 = 1.05;
    /// Slices that a capsule or cylinder is cut into, to find its submerged volume.
    SLICES: u32 = 16;

    /// The share of their overlap that the spring between two particles would undo in a substep, and the same for
    /// their slip. A dense pile is stable while these and its dampers together move no particle too far.
    /// Equal shares make the spring across the normal 2/7 as stiff as the one along it, which is the usual ratio.
    PARTICLE_PUSH: f32 = 0.4;
    PARTICLE_GRIP: f32 = 0.4;
    /// The damper across the normal, as a share of the one along it.
    PARTICLE_SLIP: f32 = 0.15;
    /// Of a particle's radius: how far beyond its surface it looks for neighbours when at rest, and at most.
    LEAST_SKIN: f32 = 0.04;
    MOST_SKIN: f32 = 0.3;
    /// Of the smaller radius: particles this near count as touching.
    PARTICLE_TOUCH: f32 = 0.02;
    /// Of its radius: a particle gets a body contact for what is this near, on top of what motion needs.
    BODY_CONTACT_MARGIN: f32 = 0.3;
    /// A pair's rest offset is kept under this share of the depth that its spring feels. Where it must grow, it does so to
    /// the lesser share of what that depth exceeds `ELASTIC_OVERLAP` by. Between the two it stays put, and feeds no swaying.
    MOST_REST: f32 = 1.05;
    LEAST_REST: f32 = 0.9;
    ELASTIC_OVERLAP: f32 = 0.02;
    /// Seconds in which it moves there.
    PARTICLE_REST_TIME: f32 = 0.25;
    /// Of the smaller radius: an overlap of more than this is pushed apart even under a load, until the spring is pressed by
    /// the second. That is less than substeps are chosen for, or a wedged particle would call for ever more of them.
    DEEP_OVERLAP: f32 = 0.1;
    DEEP_PUSH: f32 = 0.03;
    /// A lesser one is pushed apart by this many times the particles' weight at most, and this many m/s² more.
    LIGHT_PUSH: f32 = 2.0;
    LEAST_PUSH: f32 = 2.0;
    /// Beats of stillness after which only a deep overlap changes a rest offset.
    STILL_BEATS: u32 = 2;
    /// Of the smaller radius: the largest rest offset.
    MAX_PARTICLE_REST: f32 = 0.5;
    /// A slow particle in a pile loses this share of its unbalanced force from its speed (Cundall 1987), which stills
    /// the ringing of a soft bed and leaves steady flow alone.
    CALM: f32 = 0.5;
    /// Slow is below this × √(gravity × radius).
    CALM_SPEED: f32 = 0.25;
    /// Particles in a pile that are slower than this many times the speed of sleep have this rolling friction at least.
    /// Perfect spheres would go on creeping and shifting for many seconds.
    SETTLING_SPEED: f32 = 3.0;
    SETTLING_FRICTION: f32 = 0.1;
    /// Of the speed of calm: the rest offsets of a particle that rises faster stay as they are. They give back overlap at no
    /// cost in energy, which would otherwise keep a deep bed bouncing.
    RISING: f32 = 0.8;
    /// Seconds. A particle's stillness is counted in these, which all particles share.
    SLEEP_BEAT: f32 = 0.1;
    /// Of its weight: the unbalanced force that wakes a sleeping particle, which is thus the most that a gauge can miss.
    UNBALANCED: f32 = 0.02;
    /// Of its radius: how far the rounding of its pairs' memory may move a loaded particle in a substep. In a world with no
    /// gauge a sleeper puts up with that too, to half its weight, or no deep bed would sleep.
    MEMORY_NOISE: f32 = 6e-6;
    /// Radians in a step: a dynamic body that turns less is taken to keep its planes' normals.
    BODY_CONTACT_TURN: f32 = 0.02;
    /// m/s: a body contact pushes a particle out no faster.
    BODY_CONTACT_PUSH_SPEED: f32 = 0.5;
    /// m/s; and metres in a step, which keeps a particle within reach of its anchor.
    TOP_PARTICLE_SPEED: f32 = 1e4;
    TOP_PARTICLE_TRAVEL: f32 = 50.0;
}
