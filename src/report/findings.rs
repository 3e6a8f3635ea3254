//! What a report holds. The fields are the keys of its JSON.

use std::time::Duration;

use serde::Serialize;

use crate::Gpu;

#[derive(Serialize)]
pub struct Findings {
    pub version: &'static str,
    pub system: String,
    pub cpu_threads: usize,
    #[serde(flatten)]
    pub adapter: Adapter,
    /// To find the adapter and open its device.
    pub open_seconds: f64,
    pub checks: Vec<Checked>,
    pub timings: Vec<Series>,
    /// What ended the report early.
    pub error: Option<String>,
    pub seconds: f64,
}

#[derive(Serialize)]
pub struct Adapter {
    pub adapter: String,
    pub adapter_type: String,
    pub api: String,
    pub driver: String,
    pub compiler: &'static str,
    /// Whether stages are timed by the GPU's own clock.
    pub timestamps: bool,
}

/// One small scene, run twice and compared with the CPU backend.
#[derive(Serialize)]
pub struct Checked {
    pub scene: &'static str,
    pub steps: u64,
    /// To make the first world and take its first step, which compiles the shaders that no earlier scene used.
    pub startup_seconds: f64,
    pub repeats: bool,
    pub compared: u64,
    pub borderline: u64,
    pub first_difference: Option<String>,
}

/// One kind of scene at rising sizes.
#[derive(Serialize)]
pub struct Series {
    pub scene: &'static str,
    pub sizes: Vec<Timed>,
    /// The least size from which the GPU was the faster at every size that was compared.
    pub gpu_faster_from: Option<u64>,
    /// Why no larger size was timed.
    pub stopped: Option<String>,
}

#[derive(Serialize)]
pub struct Timed {
    pub bodies: u64,
    /// To make the world and take its first step.
    pub startup_seconds: f64,
    /// The first and the last that were timed, counted from 1.
    pub steps: [usize; 2],
    pub ms_per_step: f64,
    pub dispatches_per_step: u32,
    pub gpu_bytes: u64,
    pub stages: Vec<StageTime>,
    pub versus_cpu: Option<Comparison>,
}

#[derive(Serialize)]
pub struct StageTime {
    pub name: &'static str,
    pub ms: f64,
}

/// Both backends' times for the same steps.
#[derive(Serialize)]
pub struct Comparison {
    pub steps: [usize; 2],
    pub gpu_ms_per_step: f64,
    pub cpu_ms_per_step: f64,
}

impl Adapter {
    fn of(gpu: &Gpu) -> Self {
        let info = gpu.device().adapter_info();
        Self {
            adapter: gpu.name().into(),
            adapter_type: format!("{:?}", info.device_type),
            api: format!("{:?}", info.backend),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            compiler: Gpu::shader_compiler(&info),
            timestamps: gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY),
        }
    }
}

impl Findings {
    pub(super) fn new(gpu: &Gpu, opening: Duration) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            cpu_threads: rayon::current_num_threads(),
            adapter: Adapter::of(gpu),
            open_seconds: opening.as_secs_f64(),
            checks: Vec::new(),
            timings: Vec::new(),
            error: None,
            seconds: 0.0,
        }
    }

    pub fn markdown(&self) -> String {
        super::markdown::page(self)
    }

    /// The first thing that went wrong.
    pub fn failure(&self) -> Option<String> {
        self.checks.iter().find_map(Checked::failure).or(self.error.clone())
    }
}

impl Checked {
    pub fn failure(&self) -> Option<String> {
        let differs = self.first_difference.as_ref().map(|at| format!("the backends differ in {}: {at}", self.scene));
        differs.or((!self.repeats).then(|| format!("two runs of {} on the GPU differ", self.scene)))
    }
}

impl Series {
    pub fn new(scene: &'static str) -> Self {
        Self { scene, sizes: Vec::new(), gpu_faster_from: None, stopped: None }
    }

    /// Adds a size that is larger than those before it.
    pub fn push(&mut self, timed: Timed) {
        if let Some(times) = &timed.versus_cpu {
            let faster = times.gpu_ms_per_step < times.cpu_ms_per_step;
            self.gpu_faster_from = faster.then(|| self.gpu_faster_from.unwrap_or(timed.bodies));
        }
        self.sizes.push(timed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gpu_overtakes_at_the_size_from_which_it_stays_ahead() {
        let mut series = Series::new("boxes");
        let mut add = |bodies, cpu_ms: Option<f64>| {
            let versus_cpu =
                cpu_ms.map(|cpu_ms_per_step| Comparison { steps: [2, 2], gpu_ms_per_step: 1.0, cpu_ms_per_step });
            series.push(Timed {
                bodies,
                startup_seconds: 0.0,
                steps: [2, 2],
                ms_per_step: 1.0,
                dispatches_per_step: 0,
                gpu_bytes: 0,
                stages: Vec::new(),
                versus_cpu,
            });
            series.gpu_faster_from
        };
        let found = [add(1, Some(2.0)), add(2, Some(0.5)), add(3, Some(2.0)), add(4, Some(9.0)), add(5, None)];
        assert_eq!(found, [Some(1), None, Some(3), Some(3), Some(3)]);
    }

    #[test]
    fn a_difference_or_a_run_that_does_not_repeat_is_a_failure() {
        let checked = |repeats, difference: Option<&str>| Checked {
            scene: "pile",
            steps: 1,
            startup_seconds: 0.0,
            repeats,
            compared: 1,
            borderline: 0,
            first_difference: difference.map(Into::into),
        };
        assert_eq!(checked(true, None).failure(), None);
        assert_eq!(checked(true, Some("step 3")).failure().unwrap(), "the backends differ in pile: step 3");
        assert_eq!(checked(false, None).failure().unwrap(), "two runs of pile on the GPU differ");
    }
}
