// XXH64 with seed 0, the checksum of zstd. It works in fixed memory, so it takes nothing from a task's workspace.

const PRIME_1: u64 = 0x9e3779b185ebca87;
const PRIME_2: u64 = 0xc2b2ae3d27d4eb4f;
const PRIME_3: u64 = 0x165667b19e3779f9;
const PRIME_4: u64 = 0x85ebca77c2b2ae63;
const PRIME_5: u64 = 0x27d4eb2f165667c5;

const STRIPE: i32 = 32;
/** The four lanes, and then up to 16 KiB of data. */
const LANES = <i32>memory.data(STRIPE + (1 << 14), 16);
const DATA = LANES + STRIPE;

export function hashArea(): i32 {
  return LANES;
}

function round(lane: u64, word: u64): u64 {
  return rotl<u64>(lane + word * PRIME_2, 31) * PRIME_1;
}

export function startHash(): void {
  store<u64>(LANES, PRIME_1 + PRIME_2);
  store<u64>(LANES, PRIME_2, 8);
  store<u64>(LANES, 0, 16);
  store<u64>(LANES, 0 - PRIME_1, 24);
}

/** Takes so many bytes of the data, which are whole stripes, into the lanes. */
export function hashStripes(length: i32): void {
  let a = load<u64>(LANES);
  let b = load<u64>(LANES, 8);
  let c = load<u64>(LANES, 16);
  let d = load<u64>(LANES, 24);
  for (let at = DATA; at < DATA + length; at += STRIPE) {
    a = round(a, load<u64>(at));
    b = round(b, load<u64>(at, 8));
    c = round(c, load<u64>(at, 16));
    d = round(d, load<u64>(at, 24));
  }
  store<u64>(LANES, a);
  store<u64>(LANES, b, 8);
  store<u64>(LANES, c, 16);
  store<u64>(LANES, d, 24);
}

function mergedLanes(): u64 {
  let hash =
    rotl<u64>(load<u64>(LANES), 1) +
    rotl<u64>(load<u64>(LANES, 8), 7) +
    rotl<u64>(load<u64>(LANES, 16), 12) +
    rotl<u64>(load<u64>(LANES, 24), 18);
  for (let at = LANES; at < DATA; at += 8) hash = (hash ^ round(0, load<u64>(at))) * PRIME_1 + PRIME_4;
  return hash;
}

/** The low half of the hash. The data holds what is left after the last whole stripe. */
export function endHash(totalBytes: f64): u32 {
  const total = <u64>totalBytes;
  const end = DATA + <i32>(total & 31);
  let hash = (total < 32 ? PRIME_5 : mergedLanes()) + total;
  let at = DATA;
  for (; at + 8 <= end; at += 8) hash = rotl<u64>(hash ^ round(0, load<u64>(at)), 27) * PRIME_1 + PRIME_4;
  for (; at + 4 <= end; at += 4)
    hash = rotl<u64>(hash ^ (<u64>load<u32>(at) * PRIME_1), 23) * PRIME_2 + PRIME_3;
  for (; at < end; at++) hash = rotl<u64>(hash ^ (<u64>load<u8>(at) * PRIME_5), 11) * PRIME_1;
  hash = (hash ^ (hash >> 33)) * PRIME_2;
  hash = (hash ^ (hash >> 29)) * PRIME_3;
  return <u32>(hash ^ (hash >> 32));
}
