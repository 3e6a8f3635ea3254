"""Times JuPedSim on the plan of benches/crowd.toml, on one thread. It needs `pip install jupedsim`."""

import statistics
import time

import jupedsim

MODELS = {
    "collision-free speed": (jupedsim.CollisionFreeSpeedModel, jupedsim.CollisionFreeSpeedModelAgentParameters),
    "anticipation velocity": (jupedsim.AnticipationVelocityModel, jupedsim.AnticipationVelocityModelAgentParameters),
}

for name, (model, person) in MODELS.items():
    simulation = jupedsim.Simulation(model=model(), geometry=[(0, 0), (120, 0), (120, 100), (0, 100)], dt=1 / 60)
    # A gate for each row of people, since an exit is made for by its middle and would gather them all.
    for row in range(100):
        stage = simulation.add_exit_stage([(119, row), (120, row), (120, row + 1), (119, row + 1)])
        journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))
        for column in range(100):
            at = (column + 0.25 + row % 2 / 2, row + 0.5)
            simulation.add_agent(person(position=at, journey_id=journey, stage_id=stage, radius=0.18))
    simulation.iterate(240)
    times = []
    for _ in range(60):
        start = time.perf_counter()
        simulation.iterate()
        times.append(time.perf_counter() - start)
    print(f"{name}: {1e3 * statistics.median(times):.1f} ms a step")
