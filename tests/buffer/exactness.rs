//! A buffer gives the values that Python shows, or is refused.

use std::fmt::Debug;

use python_capi::{Array, Buffer, Complex, Element, FromPython, IntoPython, Result};

use crate::{Scope, support, with_scope};

#[test]
fn masked_items_are_refused() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    with_scope(|_, scope| {
        scope.run("masked = np.ma.masked_equal([1.0, -9999.0], -9999)")?;
        for code in ["masked", "masked[1:]", "np.ma.masked"] {
            let object = scope.eval(code)?;
            for error in [
                object.extract::<Buffer<f64>>().expect_err(code),
                object.extract::<Array<f64>>().expect_err(code),
            ] {
                let error = error.to_string();
                assert!(
                    error.starts_with("ValueError") && error.contains("mask"),
                    "{error}"
                );
            }
        }
        for (code, expected) in [
            ("masked[:1]", &[1.0][..]),
            ("masked.filled(0)", &[1.0, 0.0]),
            ("masked.data", &[1.0, -9999.0]),
        ] {
            let buffer: Buffer<f64> = scope.eval(code)?.extract()?;
            assert_eq!(buffer.to_vec(), expected);
        }
        Ok(())
    });
}

#[test]
fn numpy_cannot_resize_memory_that_rust_reads() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    with_scope(|_, scope| {
        for view in [
            "a",
            "a[1:]",
            "memoryview(a)",
            "np.asarray(memoryview(a[1:]))",
        ] {
            scope.run("a = np.ones(3)")?;
            let buffer: Buffer<f64> = scope.eval(view)?.extract()?;
            let resize = "a.resize(100_000, refcheck=False)";
            let error = scope.run(resize).expect_err(view).to_string();
            assert!(error.contains("cannot resize"), "{error}");
            assert_eq!(buffer.get(1), Some(1.0));
            drop(buffer);
            scope.run(resize)?;
        }
        Ok(())
    });
}

const DTYPES: [&str; 14] = [
    "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16", "?",
];

const GENERATE: &str = "
def generate(data, dtype, is_swapped, mask, step):
    a = np.frombuffer(data, 'u1') % 2 == 1 if dtype == '?' else np.frombuffer(data, dtype).copy()
    if is_swapped:
        a = a.view(a.dtype.newbyteorder())
    if mask is not None:
        a = np.ma.masked_array(a, np.arange(len(a)) == mask)
    return a[::step]
";

/// Offers arrays of random bits as buffers of `T`, and lends back those that are accepted.
fn check<'py, T>(scope: &Scope<'py>, random: &mut fastrand::Rng, own: &str) -> Result<()>
where
    T: Element + Debug + FromPython<'py> + IntoPython<'py>,
{
    // NaN is not equal to itself, and -0.0 is equal to 0.0.
    let shown = |items: &[T]| format!("{items:?}");
    for _ in 0..60 {
        let dtype = [own, random.choice(DTYPES).unwrap()][random.usize(..2)];
        let data = Vec::from_iter((0..16 * random.usize(..4)).map(|_| random.u8(..)));
        let mask = (random.u8(..3) == 0).then(|| random.usize(..8));
        let step = random.choice([1, 1, 2, -1]).unwrap();
        let arguments = (data, dtype, random.u8(..6) == 0, mask, step);
        let given = scope.eval("generate")?.call(arguments)?;
        scope.set("a", &given)?;

        let is_usable = format!("a.dtype == '{own}' and None not in a.tolist()");
        let array = given.extract::<Array<T>>();
        assert_eq!(
            array.is_ok(),
            scope.eval(&is_usable)?.is_truthy()?,
            "{given:?}"
        );
        let buffer = given.extract::<Buffer<T>>();
        let is_contiguous = scope.eval("a.flags.c_contiguous")?.is_truthy()?;
        assert_eq!(buffer.is_ok(), array.is_ok() && is_contiguous, "{given:?}");
        let Ok(array) = array else { continue };

        let items = Vec::from_iter(array.iter());
        let direct: Vec<T> = scope.eval("a.tolist()")?.extract()?;
        assert_eq!(shown(&items), shown(&direct));
        if let Ok(buffer) = buffer {
            assert_eq!(shown(&buffer.to_vec()), shown(&direct));
        }
        scope.set("direct", direct)?;
        for lent in [scope.py.lend(items.clone())?, scope.py.lend_mut(items)?] {
            scope.set("lent", lent)?;
            assert_eq!(
                scope.repr("np.asarray(lent).tolist()")?,
                scope.repr("list(direct)")?
            );
        }
    }
    Ok(())
}

#[test]
fn generated_items_agree_with_the_direct_conversions() {
    if !support::python().has("numpy") {
        return support::skip("it needs numpy");
    }
    let mut random = fastrand::Rng::with_seed(27);
    with_scope(|_, scope| {
        scope.run(GENERATE)?;
        macro_rules! check {
            ($($ty:ident $dtype:literal)*) => {$(check::<$ty>(scope, &mut random, $dtype)?;)*};
        }
        check!(i8 "i1" i16 "i2" i32 "i4" i64 "i8" u8 "u1" u16 "u2" u32 "u4" u64 "u8");
        check!(isize "intp" usize "uintp" f32 "f4" f64 "f8" Complex "c16" bool "?");
        Ok(())
    });
}
