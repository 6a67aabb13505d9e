// Apart from the rest, so that `rondo serve` can read it without loading HTTP/2.

export const tally = { requestsReceived: 0 };
