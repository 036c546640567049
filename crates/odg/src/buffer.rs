use odg_core::{Error, Float, Matrix, Result};

/// Allocates `rows` zeroed rows. Pages that are never written take no memory.
pub(crate) fn reserve_rows<F: Float>(rows: usize, columns: usize) -> Result<Vec<F>> {
    if rows > Matrix::<F>::MAX_ROWS {
        return Err(Error::OutputTooLarge { rows, columns });
    }
    let mut buffer = F::zeros(rows, columns)?;
    prefer_huge_pages(&mut buffer);
    Ok(buffer)
}

/// Asks for huge pages. With 4 kB pages, page faults take longer than drawing the rows does.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "madvise has no safe form for a Vec's memory")]
pub(crate) fn prefer_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (memory.as_mut_ptr().cast::<u8>(), size_of_val(memory));
    let skip = start.align_offset(HUGE_PAGE);
    let whole_pages = bytes.saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if whole_pages > 0 {
        // SAFETY: the range lies inside `memory`, and this advice changes neither its contents nor
        // its access rights. If the system refuses it, the pages merely stay small.
        unsafe { libc::madvise(start.wrapping_add(skip).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages<T>(_: &mut [T]) {}
