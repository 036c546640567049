//! Work on all threads over more items than should be in memory at once.

use std::collections::BTreeMap;
use std::sync::Mutex;

use odg_core::parallel::lock;
use rayon::Scope;

use crate::Result;

/// The number of items in flight at once. The cap bounds memory on machines with many cores.
pub(crate) fn wave() -> usize {
    (2 * rayon::current_num_threads()).min(16)
}

/// Maps `items` in parallel and passes the results to `sink` in order. The earliest error wins.
///
/// No thread ever waits for another, so all three stages are free to use threads of their own.
pub(crate) fn run<T: Send, U: Send>(
    mut items: impl Iterator<Item = Result<T>> + Send,
    map: impl Fn(T) -> Result<U> + Sync,
    mut sink: impl FnMut(U) -> Result<()> + Send,
) -> Result<()> {
    let (items, sink) = (Some(&mut items as _), Some(&mut sink as _));
    let state =
        State { items, sink, fetched: 0, sunk: 0, mapped: BTreeMap::new(), outcome: Ok(()) };
    let pipeline = Pipeline { map: &map, state: Mutex::new(state) };
    rayon::scope(|scope| pipeline.start(scope, &mut lock(&pipeline.state)));
    std::mem::replace(&mut lock(&pipeline.state).outcome, Ok(()))
}

struct Pipeline<'a, T, U> {
    map: &'a (dyn Fn(T) -> Result<U> + Sync),
    state: Mutex<State<'a, T, U>>,
}

/// A task takes `items` or `sink` for exclusive use, and puts it back unless it is done or failed.
struct State<'a, T, U> {
    items: Option<&'a mut (dyn Iterator<Item = Result<T>> + Send)>,
    sink: Option<&'a mut (dyn FnMut(U) -> Result<()> + Send)>,
    fetched: usize,
    sunk: usize,
    mapped: BTreeMap<usize, Result<U>>,
    outcome: Result<()>,
}

impl<'a, T: Send, U: Send> Pipeline<'a, T, U> {
    fn update<'s>(&'s self, scope: &Scope<'s>, change: impl FnOnce(&mut State<'a, T, U>)) {
        let state = &mut *lock(&self.state);
        change(state);
        self.start(scope, state);
    }

    /// Starts the tasks that can run.
    fn start<'s>(&'s self, scope: &Scope<'s>, state: &mut State<'a, T, U>) {
        if state.fetched < state.sunk + wave() + 2
            && let Some(items) = state.items.take()
        {
            let number = state.fetched;
            state.fetched += 1;
            scope.spawn(move |scope| {
                let Some(item) = items.next() else { return };
                self.update(scope, |state| state.items = item.is_ok().then_some(items));
                let result = item.and_then(self.map);
                self.update(scope, |state| _ = state.mapped.insert(number, result));
            });
        }
        // A thread runs its latest task first, so `sink` gets a result that is still in the cache.
        if state.sink.is_some()
            && let Some(result) = state.mapped.remove(&state.sunk)
            && let Some(sink) = state.sink.take()
        {
            scope.spawn(move |scope| match result.and_then(&mut *sink) {
                Ok(()) => self
                    .update(scope, |state| (state.sink, state.sunk) = (Some(sink), state.sunk + 1)),
                error => lock(&self.state).outcome = error,
            });
        }
    }
}

/// Maps `items` in order, in parallel if there are several. The earliest item's error wins.
pub(crate) fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    let items = Vec::from_iter(items);
    let work = if items.len() > 1 { usize::MAX } else { 0 };
    odg_core::parallel::map(items, work, task).into_iter().collect()
}
