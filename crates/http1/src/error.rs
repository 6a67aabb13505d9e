//! Why input was refused, in the words that Node.js programs know.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    pub reason: &'static str,
}

macro_rules! codes {
    ($($code:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($code,)*
        }

        impl Code {
            /// The `code` of the JavaScript error.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$code => concat!("HPE_", $name),)*
                }
            }
        }
    };
}

codes! {
    Method = "INVALID_METHOD",
    Target = "INVALID_URL",
    Protocol = "INVALID_CONSTANT",
    Version = "INVALID_VERSION",
    Status = "INVALID_STATUS",
    Http2Preface = "PAUSED_H2_UPGRADE",
    Field = "INVALID_HEADER_TOKEN",
    UnexpectedSpace = "UNEXPECTED_SPACE",
    HeadTooLarge = "HEADER_OVERFLOW",
    Length = "INVALID_CONTENT_LENGTH",
    RepeatedLength = "UNEXPECTED_CONTENT_LENGTH",
    Coding = "INVALID_TRANSFER_ENCODING",
    ChunkSize = "INVALID_CHUNK_SIZE",
    ExtensionsTooLarge = "CHUNK_EXTENSIONS_OVERFLOW",
    MissingCr = "CR_EXPECTED",
    MissingLf = "LF_EXPECTED",
    Syntax = "STRICT",
    AfterClose = "CLOSED_CONNECTION",
    CutShort = "INVALID_EOF_STATE",
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[cold]
pub(crate) fn fail<T>(code: Code, reason: &'static str) -> Result<T> {
    Err(Error { code, reason })
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Parse Error: {}", self.reason)
    }
}

impl std::error::Error for Error {}
