use python_capi::{Buffer, Result};

use crate::{support, with_scope};

#[test]
fn no_reference_is_leaked_or_lost() {
    if !support::python().debug {
        return support::skip("it needs a debug build");
    }
    support::in_fresh_process(|| {
        with_scope(|py, scope| {
            let (data, total) = (
                scope.eval("bytearray(16)")?,
                scope.eval("sys.gettotalrefcount")?,
            );
            let as_array = scope.eval("np.asarray")?;
            let round = || -> Result<()> {
                py.lend(vec![1.0])?.extract::<Buffer<f64>>()?;
                py.lend_mut(vec![1_u8])?
                    .extract::<Buffer<u8>>()?
                    .set(0, 2)?;
                py.lend([1_u8])?.getattr("obj")?.get_type()?.call(())?;
                data.extract::<Buffer<f64>>().unwrap_err();
                total.extract::<Buffer<f64>>().unwrap_err();
                Ok(())
            };
            let after = |rounds| -> Result<i64> {
                (0..rounds).try_for_each(|_| round())?;
                scope.run("gc.collect()")?;
                total.call(())?.extract()
            };
            let (before, after) = (after(20)?, after(500)?);
            assert!(
                (after - before).abs() < 50,
                "{before} references became {after}"
            );

            // numpy's wheel does not keep the total, so the view's own count is read.
            let (view, count) = (py.lend(vec![1.0])?, scope.eval("sys.getrefcount")?);
            let before: i64 = count.call((&view,))?.extract()?;
            as_array.call((&view,))?.extract::<Buffer<f64>>()?;
            assert_eq!(count.call((&view,))?.extract::<i64>()?, before);
            Ok(())
        });
    });
}
