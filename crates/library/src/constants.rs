//! The numbers by which this system names its errors, signals and flags.

use serde_json::{Value, json};

macro_rules! from_libc {
    ($($name:ident)*) => {
        vec![$((stringify!($name), i64::from(libc::$name))),*]
    };
}

macro_rules! described {
    ($($name:ident $message:literal)*) => {
        vec![$((-libc::$name, stringify!($name), $message)),*]
    };
}

fn object(entries: Vec<(&str, i64)>) -> Value {
    entries.into_iter().collect()
}

pub fn all() -> Value {
    json!({
        "errors": errors(),
        "errno": object(errno()),
        "signals": object(signals()),
        "fs": object(file_flags()),
        "dlopen": object(from_libc!(RTLD_LAZY RTLD_NOW RTLD_GLOBAL RTLD_LOCAL RTLD_DEEPBIND)),
    })
}

/// Number, name and message of each error, as Node words them.
fn errors() -> Vec<(i32, &'static str, &'static str)> {
    let mut errors = described! {
        E2BIG "argument list too long"
        EACCES "permission denied"
        EADDRINUSE "address already in use"
        EADDRNOTAVAIL "address not available"
        EAFNOSUPPORT "address family not supported"
        EAGAIN "resource temporarily unavailable"
        EALREADY "connection already in progress"
        EBADF "bad file descriptor"
        EBUSY "resource busy or locked"
        ECANCELED "operation canceled"
        ECONNABORTED "software caused connection abort"
        ECONNREFUSED "connection refused"
        ECONNRESET "connection reset by peer"
        EDESTADDRREQ "destination address required"
        EEXIST "file already exists"
        EFAULT "bad address in system call argument"
        EFBIG "file too large"
        EHOSTUNREACH "host is unreachable"
        EINTR "interrupted system call"
        EINVAL "invalid argument"
        EIO "i/o error"
        EISCONN "socket is already connected"
        EISDIR "illegal operation on a directory"
        ELOOP "too many symbolic links encountered"
        EMFILE "too many open files"
        EMSGSIZE "message too long"
        ENAMETOOLONG "name too long"
        ENETDOWN "network is down"
        ENETUNREACH "network is unreachable"
        ENFILE "file table overflow"
        ENOBUFS "no buffer space available"
        ENODEV "no such device"
        ENOENT "no such file or directory"
        ENOMEM "not enough memory"
        ENONET "machine is not on the network"
        ENOPROTOOPT "protocol not available"
        ENOSPC "no space left on device"
        ENOSYS "function not implemented"
        ENOTCONN "socket is not connected"
        ENOTDIR "not a directory"
        ENOTEMPTY "directory not empty"
        ENOTSOCK "socket operation on non-socket"
        ENOTSUP "operation not supported on socket"
        EOVERFLOW "value too large for defined data type"
        EPERM "operation not permitted"
        EPIPE "broken pipe"
        EPROTO "protocol error"
        EPROTONOSUPPORT "protocol not supported"
        EPROTOTYPE "protocol wrong type for socket"
        ERANGE "result too large"
        EROFS "read-only file system"
        ESHUTDOWN "cannot send after transport endpoint shutdown"
        ESPIPE "invalid seek"
        ESRCH "no such process"
        ETIMEDOUT "connection timed out"
        ETXTBSY "text file is busy"
        EXDEV "cross-device link not permitted"
        ENXIO "no such device or address"
        EMLINK "too many links"
        EHOSTDOWN "host is down"
        EREMOTEIO "remote I/O error"
        ENOTTY "inappropriate ioctl for device"
        EILSEQ "illegal byte sequence"
        ESOCKTNOSUPPORT "socket type not supported"
        ENODATA "no data available"
        EUNATCH "protocol driver not attached"
        ENOEXEC "exec format error"
    };
    // No errno stands for these.
    errors.extend([
        (-3000, "EAI_ADDRFAMILY", "address family not supported"),
        (-3001, "EAI_AGAIN", "temporary failure"),
        (-3002, "EAI_BADFLAGS", "bad ai_flags value"),
        (-3013, "EAI_BADHINTS", "invalid value for hints"),
        (-3003, "EAI_CANCELED", "request canceled"),
        (-3004, "EAI_FAIL", "permanent failure"),
        (-3005, "EAI_FAMILY", "ai_family not supported"),
        (-3006, "EAI_MEMORY", "out of memory"),
        (-3007, "EAI_NODATA", "no address"),
        (-3008, "EAI_NONAME", "unknown node or service"),
        (-3009, "EAI_OVERFLOW", "argument buffer overflow"),
        (-3014, "EAI_PROTOCOL", "resolved protocol is unknown"),
        (-3010, "EAI_SERVICE", "service not available for socket type"),
        (-3011, "EAI_SOCKTYPE", "socket type not supported"),
        (-4080, "ECHARSET", "invalid Unicode character"),
        (-4094, "UNKNOWN", "unknown error"),
        (-4095, "EOF", "end of file"),
        (-4028, "EFTYPE", "inappropriate file type or format"),
    ]);
    errors.sort_by_key(|error| error.1);
    errors
}

fn errno() -> Vec<(&'static str, i64)> {
    from_libc! {
        E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EAGAIN EALREADY EBADF EBADMSG EBUSY ECANCELED ECHILD
        ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDESTADDRREQ EDOM EDQUOT EEXIST EFAULT EFBIG EHOSTUNREACH EIDRM
        EILSEQ EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR ELOOP EMFILE EMLINK EMSGSIZE EMULTIHOP ENAMETOOLONG
        ENETDOWN ENETRESET ENETUNREACH ENFILE ENOBUFS ENODATA ENODEV ENOENT ENOEXEC ENOLCK ENOLINK ENOMEM ENOMSG
        ENOPROTOOPT ENOSPC ENOSR ENOSTR ENOSYS ENOTCONN ENOTDIR ENOTEMPTY ENOTSOCK ENOTSUP ENOTTY ENXIO EOPNOTSUPP
        EOVERFLOW EPERM EPIPE EPROTO EPROTONOSUPPORT EPROTOTYPE ERANGE EROFS ESPIPE ESRCH ESTALE ETIME ETIMEDOUT
        ETXTBSY EWOULDBLOCK EXDEV
    }
}

fn signals() -> Vec<(&'static str, i64)> {
    from_libc! {
        SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE
        SIGALRM SIGTERM SIGCHLD SIGSTKFLT SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM
        SIGPROF SIGWINCH SIGIO SIGPOLL SIGPWR SIGSYS
    }
}

fn file_flags() -> Vec<(&'static str, i64)> {
    from_libc! {
        O_RDONLY O_WRONLY O_RDWR S_IFMT S_IFREG S_IFDIR S_IFCHR S_IFBLK S_IFIFO S_IFLNK S_IFSOCK O_CREAT O_EXCL
        O_NOCTTY O_TRUNC O_APPEND O_DIRECTORY O_NOATIME O_NOFOLLOW O_SYNC O_DSYNC O_DIRECT O_NONBLOCK S_IRWXU S_IRUSR
        S_IWUSR S_IXUSR S_IRWXG S_IRGRP S_IWGRP S_IXGRP S_IRWXO S_IROTH S_IWOTH S_IXOTH F_OK R_OK W_OK X_OK
    }
}
