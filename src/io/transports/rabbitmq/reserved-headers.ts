/** CC and BCC route copies to other queues. The counts are a quorum queue's, of one message's deliveries. */
export const RESERVED_HEADERS = /^(B?CC|x-(delivery|acquired)-count)$/;
