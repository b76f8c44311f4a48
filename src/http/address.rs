//! How private an address is.

use super::Url;
use std::net::IpAddr;

/// From the most private to the most public.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum AddressSpace {
    Loopback,
    Local,
    Public,
}

impl AddressSpace {
    /// As far as the name tells: a public name may still lead to a private address.
    pub fn of(origin: &str) -> Self {
        let Some(Url { host, .. }) = Url::parse(origin) else {
            return Self::Public;
        };
        let name = host.trim_end_matches('.');
        match name.trim_matches(['[', ']']).parse() {
            Ok(address) => Self::of_address(address),
            Err(_) if name == "localhost" || name.ends_with(".localhost") => Self::Loopback,
            Err(_) if name.ends_with(".local") => Self::Local,
            Err(_) => Self::Public,
        }
    }

    fn of_address(address: IpAddr) -> Self {
        let is_local = match address {
            // The last two are "this network" and the range that carriers and VPNs share.
            IpAddr::V4(v4) => {
                v4.is_private()
                    || v4.is_link_local()
                    || matches!(v4.octets(), [0, ..] | [100, 64..=127, ..])
            }
            IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local(),
        };
        if address.is_loopback() {
            Self::Loopback
        } else if is_local {
            Self::Local
        } else {
            Self::Public
        }
    }
}
