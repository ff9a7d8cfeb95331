//! Loading ONNX Runtime, and a graph into it.

use std::{
    env::{
        self,
        consts::{DLL_PREFIX, DLL_SUFFIX},
    },
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ort::{environment::Environment, logging::LogLevel, session::Session};
use xai_core::{Error, ModelError, Result};

/// The library that [`find_onnx_runtime_in`] found.
static FOUND: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Looks for ONNX Runtime's library in `folder`, such as the `capi` folder of the Python package
/// `onnxruntime`, and says whether it is there.
///
/// It is then used in place of the system's. The variable `ORT_DYLIB_PATH` still comes first. A
/// process loads the runtime once, so call this before the first ONNX model is bound.
pub fn find_onnx_runtime_in(folder: impl AsRef<Path>) -> bool {
    let stem = format!("{DLL_PREFIX}onnxruntime.");
    // The version comes after the suffix on Linux, and before it on macOS.
    let is_library = |name: &str| name.starts_with(&stem) && name.contains(DLL_SUFFIX);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let libraries = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_library));
    let Some(library) = libraries.map(|entry| entry.path()).min() else { return false };
    *FOUND.lock().expect("nothing panics while holding it") = Some(library);
    true
}

fn library() -> OsString {
    let stated = env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty());
    let found = || FOUND.lock().expect("nothing panics while holding it").clone().map(Into::into);
    stated.or_else(found).unwrap_or_else(|| format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}").into())
}

/// A session serves one call at a time, so there come to be as many as there are callers.
pub(super) struct Sessions {
    graph: Arc<[u8]>,
    idle: Mutex<Vec<Session>>,
}

impl Sessions {
    pub fn new(graph: Arc<[u8]>) -> Result<Self> {
        Ok(Self { idle: Mutex::new(vec![session(&graph)?]), graph })
    }

    pub fn with_one<T>(
        &self,
        call: impl FnOnce(&mut Session) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        let idle = || self.idle.lock().expect("nothing panics while holding it");
        let spare = idle().pop();
        let mut session = spare.map_or_else(|| session(&self.graph), Ok)?;
        let outcome = call(&mut session);
        idle().push(session);
        outcome
    }
}

/// A session that runs on its caller's thread alone. The runtime's own threads would split sums by
/// the size of the batch, and so make a row's last bits depend on its company.
fn session(bytes: &[u8]) -> Result<Session> {
    let environment = environment()?;
    let load = || -> ort::Result<Session> {
        Session::builder(&environment)?
            .with_intra_threads(1)?
            // Its errors are returned, and need not be printed too.
            .with_log_level(LogLevel::Fatal)?
            .commit_from_memory(bytes)
    };
    load().map_err(|cause| Error::Format(format!("ONNX Runtime refuses the model: {cause}")))
}

/// The one environment that a process may have.
fn environment() -> Result<Environment> {
    static SHARED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut shared = SHARED.lock().expect("nothing panics while holding it");
    if let Some(environment) = &*shared {
        return Ok(environment.clone());
    }
    // Left to itself, ort panics if the library is not there.
    let builder = ort::init_from(library()).map_err(|cause| {
        Error::Unsupported(format!(
            "ONNX models need ONNX Runtime 1.17 or later ({cause}). Install it, for example with \
             `pip install onnxruntime`. Python finds that package unless ORT_DYLIB_PATH is set. \
             Elsewhere, set ORT_DYLIB_PATH to the library: in that package it is the file \
             onnxruntime/capi/{DLL_PREFIX}onnxruntime*{DLL_SUFFIX}*"
        ))
    })?;
    let environment = builder.with_telemetry(false).build().map_err(|e| Error::Model(e.into()))?;
    Ok(shared.insert(environment).clone())
}
