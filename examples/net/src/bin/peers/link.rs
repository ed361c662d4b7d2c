//! The sockets. The game is played over UDP. Since ggrs carries no messages of ours, the peers use
//! TCP to meet, and to compare their states afterwards.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::time::Duration;

use ggrs::{Message, NonBlockingSocket};

use crate::Result;

/// How long the other peer may be silent.
pub const TIMEOUT: Duration = Duration::from_secs(30);

/// The most bytes in a message, of which a save is the largest.
const MAX_MESSAGE: u32 = 1 << 20;

/// Messages over TCP, each after its length.
pub struct Link(TcpStream);

impl Link {
    /// Also binds a UDP socket, and swaps its port for the other peer's.
    pub fn open(stream: TcpStream) -> Result<(Self, Socket)> {
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.set_write_timeout(Some(TIMEOUT))?;
        let udp = UdpSocket::bind((stream.local_addr()?.ip(), 0))?;
        udp.set_nonblocking(true)?;
        let (mut peer, mut link) = (stream.peer_addr()?, Self(stream));
        link.send(&udp.local_addr()?.port().to_le_bytes())?;
        peer.set_port(u16::from_le_bytes(link.receive()?[..].try_into()?));
        Ok((link, Socket { udp, peer }))
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result {
        let length = u32::try_from(bytes.len())?.to_le_bytes();
        Ok(self.0.write_all(&[&length, bytes].concat())?)
    }

    pub fn receive(&mut self) -> Result<Vec<u8>> {
        let lost = |error: io::Error| format!("the other peer has gone: {error}");
        let mut length = [0; 4];
        self.0.read_exact(&mut length).map_err(lost)?;
        let length = u32::from_le_bytes(length);
        if length > MAX_MESSAGE {
            return Err("the other peer's message is too long".into());
        }
        let mut bytes = vec![0; length as usize];
        self.0.read_exact(&mut bytes).map_err(lost)?;
        Ok(bytes)
    }

    /// A message, if one has begun to arrive.
    pub fn try_receive(&mut self) -> Result<Option<Vec<u8>>> {
        self.0.set_nonblocking(true)?;
        let peeked = self.0.peek(&mut [0]);
        self.0.set_nonblocking(false)?;
        match peeked {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            _ => self.receive().map(Some),
        }
    }
}

/// The socket that comes with ggrs listens on every interface, and does not tell its port.
pub struct Socket {
    udp: UdpSocket,
    pub peer: SocketAddr,
}

impl NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &Message, address: &SocketAddr) {
        // A failure is a lost packet, which ggrs expects.
        if let Ok(bytes) = bincode::serialize(message) {
            let _ = self.udp.send_to(&bytes, address);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let (mut messages, mut buffer) = (Vec::new(), [0; 4096]);
        while let Ok((length, from)) = self.udp.recv_from(&mut buffer) {
            if from == self.peer
                && let Ok(message) = bincode::deserialize(&buffer[..length])
            {
                messages.push((from, message));
            }
        }
        messages
    }
}
