//! Working on several skies at once, within bounded memory.

use std::sync::{Condvar, Mutex, PoisonError};

use rayon::prelude::*;

/// The most texels that are in work at once: two 8K panoramas, or about 1 GiB. A larger sky runs alone.
const MOST_TEXELS: u64 = 2 * 8192 * 4096;

#[derive(Default)]
struct Queue {
    next: usize,
    texels_in_work: u64,
}

/// Does `job` for each item, and gives the results in order.
///
/// The workers are threads of their own. A rayon thread that waited for memory could be the one
/// that a running job needs.
pub fn side_by_side<I: Sync, T: Send>(
    items: &[I],
    texels: impl Fn(&I) -> u64 + Sync,
    job: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let sizes: Vec<u64> = items.par_iter().map(|item| texels(item).min(MOST_TEXELS)).collect();
    let (queue, freed) = (Mutex::new(Queue::default()), Condvar::new());
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let take = || {
        let is_full = |queue: &mut Queue| {
            sizes.get(queue.next).is_some_and(|size| queue.texels_in_work + size > MOST_TEXELS)
        };
        let mut queue = freed.wait_while(lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        let size = sizes.get(queue.next)?;
        queue.texels_in_work += size;
        queue.next += 1;
        Some(queue.next - 1)
    };
    let run = |index: usize| {
        // The others must not wait for ever on memory that a panic holds.
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| job(&items[index])));
        lock().texels_in_work -= sizes[index];
        freed.notify_all();
        (index, result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    };
    let mut results: Vec<(usize, T)> = std::thread::scope(|scope| {
        let worker = |_| scope.spawn(|| std::iter::from_fn(take).map(run).collect::<Vec<_>>());
        // One more than the cores, so that none is idle while a file is read or written.
        let workers: Vec<_> = (0..=rayon::current_num_threads()).map(worker).collect();
        workers
            .into_iter()
            .flat_map(|worker| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;

    #[test]
    fn large_skies_take_turns_and_results_keep_their_order() {
        let sizes = [3, 1, 9, 2, 2, 4, 1, 3].map(|quarters| quarters * MOST_TEXELS / 4);
        let in_work = AtomicU64::new(0);
        let job = |&size: &u64| {
            let others = in_work.fetch_add(size, Ordering::SeqCst);
            assert!(others == 0 || others + size <= MOST_TEXELS);
            std::thread::sleep(std::time::Duration::from_millis(5));
            in_work.fetch_sub(size, Ordering::SeqCst);
            size
        };
        assert_eq!(side_by_side(&sizes, |&size| size, job), sizes);
    }
}
