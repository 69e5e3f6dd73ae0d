//! The addresses of `std::net` and of `ipaddress`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{FromPython, IntoPython, TypeHint};
use crate::api::packages::is_instance;
use crate::error::{Error, Result};
use crate::object::{Handle, Object, Python};
use crate::process::OnceCell;

macro_rules! addresses {
    ($($ty:ident $class:literal $interface:literal;)*) => {$(
        impl<'py> IntoPython<'py> for $ty {
            const TYPE_HINT: TypeHint = TypeHint::new(concat!("ipaddress.", $class));

            fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
                static CLASS: OnceCell<Handle> = OnceCell::new();
                CLASS.import(py, "ipaddress", $class)?.call((self.octets(),))
            }
        }

        impl FromPython<'_> for $ty {
            const TYPE_HINT: TypeHint = <Self as IntoPython>::TYPE_HINT;

            fn from_python(object: &Object<'_>) -> Result<Self> {
                octets(object, $class, $interface).map(Self::from)
            }
        }
    )*};
}

addresses! {
    Ipv4Addr "IPv4Address" "IPv4Interface";
    Ipv6Addr "IPv6Address" "IPv6Interface";
}

/// The bytes of an instance of `class`, unless it holds more than an address.
fn octets<const N: usize>(object: &Object<'_>, class: &str, interface: &str) -> Result<[u8; N]> {
    if !is_instance(object, "ipaddress", class)? {
        return Err(Error::expected(&format!("an {class}"), object));
    }
    if is_instance(object, "ipaddress", interface)? {
        return Err(Error::type_error(format!(
            "expected an {class}, got {object:?}, whose network would be lost; pass its ip"
        )));
    }
    if (object.optional_attribute("scope_id")?).is_some_and(|scope| !scope.is_none()) {
        return Err(Error::value_error(format!(
            "expected an address with no scope, got {object:?}"
        )));
    }
    object.getattr("packed")?.extract()
}

impl<'py> IntoPython<'py> for IpAddr {
    const TYPE_HINT: TypeHint = TypeHint::union(&[
        <Ipv4Addr as IntoPython>::TYPE_HINT,
        <Ipv6Addr as IntoPython>::TYPE_HINT,
    ]);

    fn into_python(self, py: Python<'py>) -> Result<Object<'py>> {
        match self {
            Self::V4(address) => address.into_python(py),
            Self::V6(address) => address.into_python(py),
        }
    }
}

impl FromPython<'_> for IpAddr {
    const TYPE_HINT: TypeHint = <Self as IntoPython>::TYPE_HINT;

    fn from_python(object: &Object<'_>) -> Result<Self> {
        if is_instance(object, "ipaddress", "IPv4Address")? {
            object.extract().map(Self::V4)
        } else if is_instance(object, "ipaddress", "IPv6Address")? {
            object.extract().map(Self::V6)
        } else {
            Err(Error::expected("an IPv4Address or an IPv6Address", object))
        }
    }
}
