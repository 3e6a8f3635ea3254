//! Every variant of every shader, as each of wgpu's backends hands it to its driver. With `ROCKFALL_SHADERS` set to a
//! folder they are also written there, for `scripts/shaders` to give to other compilers.

use std::{fs, path::Path};

use naga::{
    ShaderStage,
    back::{hlsl, msl, pipeline_constants::process_overrides, spv},
};
use rayon::prelude::*;

use crate::{
    gpu::{
        kernel::Kernel,
        pipelines::{globals_of, parse},
    },
    layout::{HAS_HULLS, HAS_TERRAIN, wgsl},
};

fn save(name: &str, content: impl AsRef<[u8]>) {
    if let Some(folder) = std::env::var_os("ROCKFALL_SHADERS") {
        fs::write(Path::new(&folder).join(name), content).unwrap();
    }
}

fn translate(name: &str, source: &str, (stage, entry): (ShaderStage, &str), constants: &[(&str, f64)]) {
    let (module, info) = parse(source).unwrap_or_else(|error| panic!("{name}: {error}"));
    let constants = constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    let (module, info) = process_overrides(&module, &info, Some((stage, entry)), &constants).unwrap();
    let entry_point = Some((stage, entry.to_owned()));

    let pipeline = spv::PipelineOptions { shader_stage: stage, entry_point: entry.into() };
    let words = spv::write_vec(&module, &info, &spv::Options::default(), Some(&pipeline));
    save(&format!("{name}.spv"), bytemuck::cast_slice(&words.unwrap_or_else(|error| panic!("{name}: {error}"))));

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let pipeline = msl::PipelineOptions { entry_point: entry_point.clone(), ..Default::default() };
    let (metal, found) = msl::write_string(&module, &info, &options, &pipeline).unwrap();
    assert!(found.entry_point_names.iter().all(Result::is_ok), "{name}: {:?}", found.entry_point_names);
    save(&format!("{name}.metal"), metal);

    for (compiler, shader_model) in [("fxc", hlsl::ShaderModel::V5_1), ("dxc", hlsl::ShaderModel::V6_0)] {
        let special_constants_binding = Some(hlsl::BindTarget { space: 9, ..Default::default() });
        let options = hlsl::Options { shader_model, special_constants_binding, ..Default::default() };
        let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions { entry_point: entry_point.clone() });
        let found = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
        let entry = found.entry_point_names[0].as_ref().unwrap_or_else(|error| panic!("{name}: {error}"));
        let kind = match stage {
            ShaderStage::Vertex => "vs",
            ShaderStage::Fragment => "ps",
            _ => "cs",
        };
        let profile = format!("{kind}_{}", shader_model.to_str());
        save(&format!("{name}.{compiler}"), format!("// {profile} {entry}\n{text}"));
    }
}

#[test]
fn every_variant_of_every_kernel_translates() {
    Kernel::ALL.par_iter().for_each(|&kernel| {
        let source = kernel.source().unwrap();
        // A world with terrain has hulls.
        let may_be = |features: &u32| features & HAS_TERRAIN == 0 || kernel.features() & !features & HAS_HULLS == 0;
        for features in (0..=kernel.features()).filter(|features| features & !kernel.features() == 0).filter(may_be) {
            let (name, constants) = (format!("{}-{features}", kernel.function()), kernel.constants(features));
            translate(&name, &source, (ShaderStage::Compute, kernel.entry_point()), &constants);
            let constants: serde_json::Value = constants.into_iter().collect();
            let pipeline = serde_json::json!({ "entryPoint": kernel.entry_point(), "constants": constants });
            save(&format!("{name}.wgsl"), format!("// {pipeline}\n{source}"));
        }
    });
}

#[cfg(feature = "render")]
#[test]
fn every_drawing_shader_translates() {
    let source = crate::render::pipelines::source();
    let (module, _) = parse(&source).unwrap();
    for entry in &module.entry_points {
        translate(&format!("render-{}", entry.name), &source, (entry.stage, &entry.name), &[]);
    }
    save("render.wgsl", format!("// null\n{source}"));
    save("instances.wgsl", format!("// null\n{}", crate::DrawList::WGSL));
}

#[test]
fn every_kernel_is_within_the_default_limits() {
    for &kernel in Kernel::ALL {
        let globals =
            globals_of(kernel, &kernel.source().unwrap()).unwrap_or_else(|error| panic!("{kernel:?}: {error}"));
        let storage = globals.iter().filter(|global| matches!(global.space, naga::AddressSpace::Storage { .. }));
        let count = storage.count() as u32;
        assert!(count <= wgpu::Limits::default().max_storage_buffers_per_shader_stage, "{kernel:?} binds {count}");
    }
}

#[test]
fn wgsl_lays_out_every_record_as_rust_does() {
    let module = naga::front::wgsl::parse_str(&wgsl::declarations()).unwrap();
    for record in wgsl::records() {
        let (_, shared) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(record.name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &shared.inner else { panic!("{} is no struct", record.name) };
        let offsets: Vec<_> = members.iter().map(|member| member.offset as usize).collect();
        assert_eq!(offsets, record.fields.iter().map(|field| field.offset).collect::<Vec<_>>(), "{}", record.name);
        assert_eq!(*span as usize, record.size, "{}", record.name);
    }
}
