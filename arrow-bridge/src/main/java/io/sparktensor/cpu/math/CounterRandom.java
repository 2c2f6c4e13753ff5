package io.sparktensor.cpu.math;

/** Random numbers and permutations as pure functions of a seed and a position, so that no blocking can change them. */
public final class CounterRandom {
    private static final long GOLDEN_GAMMA = 0x9E3779B97F4A7C15L;
    private static final int FEISTEL_ROUNDS = 8;

    /** Halves of only a few bits mix slowly, so lengths up to this take the swap-or-not shuffle. */
    private static final int SHORT_LENGTH = 256;

    private static final int SWAP_ROUNDS = 48;

    private CounterRandom() {}

    /** Returns 53 bits: SplitMix64 at a position of a stream, hashed with the key again so that streams never overlap. */
    public static long bits(long seed, long counter) {
        return hash(mix(seed + GOLDEN_GAMMA), counter) >>> 11;
    }

    /** Returns where a random permutation of a length sends a position; a position outside it stays. */
    public static long permutedIndex(long seed, long length, long position) {
        if (position < 0 || position >= length) {
            return position;
        }
        long key = hash(mix(seed + GOLDEN_GAMMA), ~length);
        return length <= SHORT_LENGTH ? swapOrNot(key, length, position) : feistel(key, length, position);
    }

    /** Hoang, Morris and Rogaway's shuffle: each round pairs the positions up at random, and swaps half of the pairs. */
    private static long swapOrNot(long key, long length, long position) {
        long place = position;
        for (int round = 1; round <= SWAP_ROUNDS; round++) {
            long roundKey = mix(key + round * GOLDEN_GAMMA);
            long partner = (((roundKey >>> 32) * length) >>> 32) - place;
            partner += partner < 0 ? length : 0;
            place = mix(roundKey + Math.max(place, partner)) < 0 ? partner : place;
        }
        return place;
    }

    /** Permutes the next power of two, again and again until the position is back inside the length. */
    private static long feistel(long key, long length, long position) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(length - 1);
        int lowBits = bits / 2;
        long lowMask = (1L << lowBits) - 1;
        long highMask = (1L << (bits - lowBits)) - 1;
        long place = position;
        do {
            long low = place & lowMask;
            long high = place >>> lowBits;
            // Adding, unlike exclusive or, also reaches the odd permutations.
            for (long round = 0; round < FEISTEL_ROUNDS; round += 2) {
                high = (high + mix(key + (low * FEISTEL_ROUNDS + round) * GOLDEN_GAMMA)) & highMask;
                low = (low + mix(key + (high * FEISTEL_ROUNDS + round + 1) * GOLDEN_GAMMA)) & lowMask;
            }
            place = (high << lowBits) | low;
        } while (place >= length);
        return place;
    }

    private static long hash(long key, long counter) {
        return mix(mix(key + counter * GOLDEN_GAMMA) ^ key);
    }

    private static long mix(long value) {
        long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
        return mixed ^ (mixed >>> 31);
    }
}
