//! A worker's name server. It looks up only the names in scope, so a query cannot carry data out.

use std::io;
use std::net::IpAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use super::hosts::Hosts;

const HEADER: usize = 12;
const LONGEST_QUERY: usize = 512;
const MOST_ADDRESSES: usize = 64;
const TYPE_A: u16 = 1;
const TYPE_AAAA: u16 = 28;
const NO_SUCH_NAME: u8 = 3;

/// Speaks DNS as over TCP until the worker hangs up.
pub async fn serve(stream: std::os::unix::net::UnixStream, hosts: &Hosts) -> io::Result<()> {
    let mut stream = UnixStream::from_std(stream)?;
    // The two kinds of address are asked for one after the other, and one lookup finds both.
    let (mut last_name, mut addresses) = (String::new(), Vec::new());
    loop {
        let length = usize::from(stream.read_u16().await?);
        let mut query = [0; LONGEST_QUERY];
        let query = query.get_mut(..length).ok_or(io::ErrorKind::InvalidData)?;
        stream.read_exact(query).await?;
        let question = Question::parse(query).ok_or(io::ErrorKind::InvalidData)?;
        if question.name != last_name {
            addresses = hosts.look_up(&question.name).await;
            last_name.clone_from(&question.name);
        }
        let response = question.response(&addresses);
        stream.write_all(&[&(response.len() as u16).to_be_bytes()[..], &response].concat()).await?;
    }
}

struct Question<'a> {
    name: String,
    kind: u16,
    /// The query up to the end of its question, which a response repeats.
    message: &'a [u8],
}

impl<'a> Question<'a> {
    fn parse(query: &'a [u8]) -> Option<Self> {
        let mut labels = Vec::new();
        let mut rest = query.get(HEADER..)?;
        loop {
            let (length, after) = rest.split_first()?;
            let (label, after) = after.split_at_checked(usize::from(*length))?;
            rest = after;
            if label.is_empty() {
                break;
            }
            if !label.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)) {
                return None;
            }
            labels.push(str::from_utf8(label).ok()?);
        }
        let kind = u16::from_be_bytes(*rest.first_chunk()?);
        let message = query.get(..query.len() - rest.len() + 4)?;
        Some(Self { name: labels.join(".").to_ascii_lowercase(), kind, message })
    }

    fn response(&self, addresses: &[IpAddr]) -> Vec<u8> {
        let records = addresses.iter().filter_map(|address| match (address, self.kind) {
            (IpAddr::V4(address), TYPE_A) => Some(address.octets().to_vec()),
            (IpAddr::V6(address), TYPE_AAAA) => Some(address.octets().to_vec()),
            _ => None,
        });
        let records: Vec<_> = records.take(MOST_ADDRESSES).collect();
        let status = if addresses.is_empty() { NO_SUCH_NAME } else { 0 };
        let mut response = self.message.to_vec();
        // A recursive response with one question, the answers and nothing else.
        response[2..HEADER].copy_from_slice(&[0x81, 0x80 | status, 0, 1, 0, records.len() as u8, 0, 0, 0, 0]);
        for record in records {
            // The name is a pointer to the question's; the class is IN, and the time to live is 0.
            response.extend([
                0xc0,
                HEADER as u8,
                0,
                self.kind as u8,
                0,
                1,
                0,
                0,
                0,
                0,
                0,
                record.len() as u8,
            ]);
            response.extend(record);
        }
        response
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUERY: &[u8] = b"\x12\x34\x01\0\0\x01\0\0\0\0\0\0\x03API\x04test\0\0\x01\0\x01";

    #[test]
    fn a_response_holds_the_kind_of_address_that_was_asked_for() {
        let question = Question::parse(QUERY).unwrap();
        assert_eq!(question.name, "api.test");
        let response = question.response(&["::1".parse().unwrap(), "192.0.2.7".parse().unwrap()]);
        assert_eq!(response[..8], [0x12, 0x34, 0x81, 0x80, 0, 1, 0, 1]);
        assert!(response.ends_with(&[0, 4, 192, 0, 2, 7]));
        assert_eq!(question.response(&[])[3] & 0xf, NO_SUCH_NAME);
    }

    #[test]
    fn a_query_that_is_cut_short_is_refused() {
        assert!((0..QUERY.len()).all(|length| Question::parse(&QUERY[..length]).is_none()));
    }
}
