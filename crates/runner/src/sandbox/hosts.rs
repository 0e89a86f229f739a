//! Which names and addresses a worker's `network:` entries admit.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard};

use skillquay_model::host_matches;

const MOST_REMEMBERED: usize = 1024;

/// How close to the router an address is. The closer, the more exactly a scope must name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reach {
    Public,
    Private,
    Loopback,
    /// Link-local and the like, where clouds hand out their credentials.
    Special,
}

fn reach(address: IpAddr) -> Reach {
    match address.to_canonical() {
        IpAddr::V4(address) => reach_v4(address),
        IpAddr::V6(address) => reach_v6(address),
    }
}

fn reach_v4(address: Ipv4Addr) -> Reach {
    match address.octets() {
        [127, ..] => Reach::Loopback,
        // The two single addresses are those of clouds' host services.
        [0 | 224.., ..] | [169, 254, ..] | [192, 0, 0, _] | [100, 100, 100, 200] | [168, 63, 129, 16] => {
            Reach::Special
        }
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] | [198, 18 | 19, ..] => {
            Reach::Private
        }
        _ => Reach::Public,
    }
}

fn reach_v6(address: Ipv6Addr) -> Reach {
    let embedded = |high: u16, low: u16| match reach_v4((u32::from(high) << 16 | u32::from(low)).into()) {
        Reach::Loopback => Reach::Special,
        other => other,
    };
    match address.segments() {
        [0, 0, 0, 0, 0, 0, 0, 1] => Reach::Loopback,
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
        // These are a cloud's host services, and Teredo.
        [0xfd00, 0xec2, ..] | [0x2001, 0, ..] => Reach::Special,
        [0xfc00..=0xfdff, ..] => Reach::Private,
        [0x2000..=0x3fff, ..] => Reach::Public,
        _ => Reach::Special,
    }
}

#[derive(Default)]
struct Memory {
    /// What names in scope have resolved to, oldest first.
    resolved: VecDeque<IpAddr>,
    refusal: Option<String>,
}

pub struct Hosts {
    patterns: Vec<String>,
    memory: Mutex<Memory>,
}

impl Hosts {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Self {
        Self { patterns: patterns.into_iter().map(str::to_owned).collect(), memory: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn take_refusal(&self) -> Option<String> {
        self.memory().refusal.take()
    }

    fn refuse(&self, target: &str) {
        self.memory().refusal =
            Some(format!("the sandbox refused `{target}`, which the skill's scope does not reach"));
    }

    /// Whether the scope admits an address with no lookup.
    fn names_address(&self, address: IpAddr) -> bool {
        self.patterns.iter().any(|pattern| match pattern.as_str() {
            "*" => reach(address) == Reach::Public,
            "localhost" => address == Ipv4Addr::LOCALHOST || address == Ipv6Addr::LOCALHOST,
            literal => literal.trim_matches(['[', ']']).parse::<IpAddr>() == Ok(address),
        })
    }

    /// Whoever owns a name decides where it points, so a name never leads to the router's own machine.
    fn admits_resolved(&self, name: &str, address: IpAddr) -> bool {
        let is_named = self.patterns.iter().any(|pattern| pattern != "*" && host_matches(pattern, name));
        self.names_address(address) || is_named && matches!(reach(address), Reach::Public | Reach::Private)
    }

    pub fn admits_address(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        let is_admitted = self.names_address(address) || self.memory().resolved.contains(&address);
        if !is_admitted {
            self.refuse(&address.to_string());
        }
        is_admitted
    }

    /// The addresses of a name that the worker may connect to from now on.
    pub async fn look_up(&self, name: &str) -> Vec<IpAddr> {
        if !self.patterns.iter().any(|pattern| host_matches(pattern, name)) {
            self.refuse(name);
            return Vec::new();
        }
        let Ok(found) = tokio::net::lookup_host((name, 0)).await else { return Vec::new() };
        let found = found.map(|address| address.ip().to_canonical());
        let admitted: Vec<_> = found.filter(|address| self.admits_resolved(name, *address)).collect();
        if admitted.is_empty() {
            self.refuse(name);
        }
        let resolved = &mut self.memory().resolved;
        resolved.retain(|address| !admitted.contains(address));
        resolved.extend(&admitted);
        resolved.drain(..resolved.len().saturating_sub(MOST_REMEMBERED));
        admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn the_wildcard_admits_only_public_addresses() {
        let hosts = Hosts::new(["*"]);
        let inner = "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 \
                     100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd00:ec2::254 ff02::1 \
                     ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a9fe:a9fe 2002:7f00:1::";
        for text in inner.split_whitespace() {
            assert!(!hosts.admits_address(address(text)), "{text}");
            assert!(!hosts.admits_resolved("api.example.com", address(text)), "{text}");
        }
        for text in ["203.0.113.5", "172.32.0.1", "2001:db8::1", "::ffff:203.0.113.5", "64:ff9b::cb00:7105"] {
            assert!(hosts.admits_address(address(text)), "{text}");
        }
    }

    #[test]
    fn a_name_may_lead_to_a_private_address_but_no_closer() {
        let hosts = Hosts::new(["*.example.com"]);
        assert!(hosts.admits_resolved("db.example.com", address("10.0.0.5")));
        assert!(!hosts.admits_resolved("db.example.org", address("10.0.0.5")));
        assert!(!hosts.admits_resolved("db.example.com", address("127.0.0.1")));
        assert!(!hosts.admits_resolved("db.example.com", address("169.254.169.254")));
        assert!(!hosts.admits_address(address("203.0.113.5")));
    }

    #[test]
    fn a_literal_admits_only_itself() {
        let hosts = Hosts::new(["10.0.0.5", "[::1]"]);
        assert!(hosts.admits_address(address("::ffff:10.0.0.5")) && hosts.admits_address(address("::1")));
        assert!(!hosts.admits_address(address("10.0.0.6")));
        assert!(hosts.take_refusal().unwrap().contains("`10.0.0.6`"));
    }
}
