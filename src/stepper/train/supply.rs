//! Fresh domains, which are drawn on other threads while training goes on.

use super::pool::Entry;
use std::sync::{Arc, Mutex, PoisonError};

type Draw = Box<dyn FnOnce() -> Entry + Send>;

/// A domain on its way.
pub struct Coming(Arc<Mutex<Option<Draw>>>);

impl Coming {
    pub fn new(draw: impl FnOnce() -> Entry + Send + 'static) -> Self {
        let shared = Arc::new(Mutex::new(Some(Box::new(draw) as Draw)));
        let own = Self(Arc::clone(&shared));
        rayon::spawn(move || {
            let mut draw = shared.lock().unwrap_or_else(PoisonError::into_inner);
            *draw = draw.take().map(|draw| draw()).map(|entry| Box::new(|| entry) as Draw);
        });
        own
    }

    /// Draws it here if no thread has started on it, since they may all be waiting too.
    pub fn arrived(self) -> Entry {
        let draw = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        draw.expect("it arrives once")()
    }
}
