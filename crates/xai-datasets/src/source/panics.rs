//! Turning another crate's panic on a damaged file into a refusal.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use crate::{ReadError, Result};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `read` on a file of this `format`. After a refusal, whatever `read` used must be dropped.
pub fn refusing_on_panic<T>(format: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    // The hook would print the panic although it is caught. Any other panic still reaches the hook.
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CATCHING.get() {
                usual(info);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CATCHING.set(was_catching);
    outcome.unwrap_or_else(|_| {
        let cause = format!("the {format} is damaged: its parts contradict each other");
        Err(ReadError::new(cause, &[]).into())
    })
}
