//! UUIDs and decimals.

use python_capi::IntoPython;
use rust_decimal::Decimal;
use uuid::Uuid;

use crate::{assert_says, read, with};

#[test]
fn uuids_survive_the_trip() {
    let mut random = fastrand::Rng::with_seed(3);
    with("", |s| {
        for _ in 0..200 {
            let number = random.u128(..) >> random.u8(..128);
            let code = format!("uuid.UUID(int={number})");
            assert!(s.eval(&code)?.eq(Uuid::from_u128(number))?, "{code}");
            assert_eq!(read::<Uuid>(s, &code)?.as_u128(), number);
        }
        assert_says(
            read::<Uuid>(s, "str(uuid.UUID(int=1))"),
            "TypeError: expected a UUID, got str",
        );
        Ok(())
    });
}

#[test]
fn decimals_survive_the_trip_with_their_scale() {
    let mut random = fastrand::Rng::with_seed(4);
    // A context that rounds shows any arithmetic on the way.
    with(
        "import decimal; decimal.setcontext(decimal.Context(prec=2))",
        |s| {
            for _ in 0..300 {
                let (digits, scale) = (
                    (random.i128(..) / (1 << 31)) >> random.u8(..96),
                    random.u32(..=28),
                );
                let (number, code) = (
                    Decimal::from_i128_with_scale(digits, scale),
                    format!("Decimal('{digits}E-{scale}')"),
                );
                assert_eq!(format!("{:?}", number.into_python(s.py)?), s.repr(&code)?);
                let back: Decimal = read(s, &code)?;
                assert_eq!((back.mantissa(), back.scale()), (digits, scale));
            }
            Ok(())
        },
    );
}

#[test]
fn a_decimal_is_exact_or_refused() {
    with("", |s| {
        for (code, shown) in [
            ("Decimal('1.2E+3')", "1200"),
            ("Decimal('0E+999999')", "0"),
            ("Decimal('-0.00')", "-0.00"),
            ("Decimal(2**96 - 1)", "79228162514264337593543950335"),
            ("-7", "-7"),
        ] {
            assert_eq!(
                read::<Decimal>(s, code)?.into_python(s.py)?.to_string(),
                shown
            );
        }
        for code in [
            "Decimal(2**96)",
            "2**96",
            "10**99",
            "Decimal('1E-29')",
            "Decimal('1E+29')",
            "Decimal('1E+999999')",
            "Decimal('9' * 99999)",
        ] {
            assert_says(
                read::<Decimal>(s, code),
                "OverflowError: expected a decimal of at most",
            );
        }
        for text in ["NaN", "sNaN", "-Infinity"] {
            assert_says(
                read::<Decimal>(s, &format!("Decimal('{text}')")),
                "expected a finite Decimal",
            );
        }
        for code in ["0.5", "True", "'1'"] {
            assert_says(read::<Decimal>(s, code), "TypeError: expected a Decimal");
        }
        Ok(())
    });
}
