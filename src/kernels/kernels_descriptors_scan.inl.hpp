// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels_descriptors.inl.hpp: compares all queries with all targets, in 16 bits.
//
// Queries lie across the lanes and targets are broadcast, so nothing is summed across lanes. A tile
// of sums stays in registers. Each sum becomes a key, with the cost above the target's place in its
// block, so that one minimum finds both.

//! The sums take half the registers, of which AVX-512 has 32.
constexpr int TILE_VECTORS = SHORT_LANES == 32 ? 4 : 2, TILE_TARGETS = 4;

inline int twice(int word)
{
    return static_cast<int>((static_cast<unsigned>(word) & 0xffff) * 0x10001);
}

//! |q - t|^2 / 2 without the query's own term: |t|^2 / 2 - q . t. A step takes two dimensions.
struct VectorScan
{
    static const int QUERIES_PER_LANE = 1, MAX_STEPS = MAX_VECTOR_CODE / 2;

    //! The sum is no less than -|q|^2 / 2, so this keeps it positive.
    static const int OFFSET = 8192;

    //! And this keeps it within 16 bits.
    static const int MAX_LENGTH2 = 65536;

    //! What the code leaves out of a target adds fully to its cost from an unrelated query, and
    //! hardly at all from its partner. Counting a quarter finds the most nearest neighbours.
    static const int LOST_DIVISOR = 4;

    static int stepsOf(int width) { return width / 2; }

    //! One factor of dotPairs() is unsigned, so queries are offset by 128, and start() undoes that.
    static int queryWord(const uchar* const* codes, int step)
    {
        return (codes[0][2 * step] | codes[0][2 * step + 1] << 8) ^ 0x8080;
    }

    static int targetEntry(const uchar* code, int step)
    {
        return twice((-code[2 * step] & 255) | (-code[2 * step + 1] & 255) << 8);
    }

    static int start(const uchar* code, int width, const float* lengths2, int target)
    {
        int length2 = 0, total = 0;
        for (int k = 0; k < width; ++k)
        {
            const int value = (code[k] ^ 128) - 128;
            length2 += value * value;
            total += value;
        }
        const float whole2 = lengths2[target] < MAX_LENGTH2 ? lengths2[target] : MAX_LENGTH2;
        const int lost2 = static_cast<int>(whole2) - length2;
        return twice(OFFSET + (length2 + lost2 / LOST_DIVISOR) / 2 + 128 * total);
    }

    static Words add(Words sums, Words queries, int entry)
    {
        return sums + dotPairs(queries, allWords(entry));
    }

    static Words keyOf(Words sums, int) { return sums & allWords(twice(-TARGET_BLOCK)); }
};

//! Row n has the Hamming distances of n from 0 to 15, and then n.
// clang-format off
#define SVMCV_BITS(n) (((n) & 1) + ((n) >> 1 & 1) + ((n) >> 2 & 1) + ((n) >> 3))
#define SVMCV_FOUR(n) SVMCV_BITS(n), SVMCV_BITS((n) ^ 1), SVMCV_BITS((n) ^ 2), SVMCV_BITS((n) ^ 3)
#define SVMCV_ROW(n) {SVMCV_FOUR(n), SVMCV_FOUR((n) ^ 4), SVMCV_FOUR((n) ^ 8), SVMCV_FOUR((n) ^ 12), n}
#define SVMCV_ROWS(n) SVMCV_ROW(n), SVMCV_ROW((n) + 1), SVMCV_ROW((n) + 2), SVMCV_ROW((n) + 3)
alignas(32) const uchar NIBBLE_DISTANCES[16][32] = {SVMCV_ROWS(0), SVMCV_ROWS(4), SVMCV_ROWS(8), SVMCV_ROWS(12)};
// clang-format on

//! The Hamming distance, up to 255. A step looks up four bits in a table that a register holds, as
//! in the fast scan of product codes (Andre, Kermarrec and Le Scouarnec, 2015).
struct BitScan
{
    static const int QUERIES_PER_LANE = 2, MAX_STEPS = 2 * MAX_BIT_CODE;

    static int stepsOf(int width) { return 2 * width; }
    static int nibble(const uchar* code, int step) { return code[step / 2] >> step % 2 * 4 & 15; }

    static int queryWord(const uchar* const* codes, int step)
    {
        return nibble(codes[0], step) | nibble(codes[1], step) << 8;
    }

    static int targetEntry(const uchar* code, int step)
    {
        return nibble(code, step) * static_cast<int>(sizeof NIBBLE_DISTANCES[0]);
    }

    static int start(const uchar*, int, const float*, int) { return 0; }

    static Words add(Words sums, Words queries, int entry)
    {
        const uchar* tables = reinterpret_cast<const uchar*>(NIBBLE_DISTANCES);
        return addBytesSaturating(sums, differingBits(queries, tables + entry));
    }

    static Words keyOf(Words sums, int half)
    {
        return half ? sums & allWords(twice(0xff00)) : lowToHigh(sums);
    }
};

template <typename Scan>
int packedSize(int width)
{
    return 1 + Scan::stepsOf(width);
}

//! A tile has its targets' starts, and then their entries for each step. The last target fills the
//! last block, where its copies lose every tie.
template <typename Scan>
void packTargets(const uchar* codes, const float* lengths2, int count, int width, int* packed)
{
    const int steps = Scan::stepsOf(width);
    for (int j = 0; j < count || j % TARGET_BLOCK != 0; ++j)
    {
        const int target = j < count ? j : count - 1;
        const uchar* code = codes + static_cast<size_t>(target) * width;
        int* column =
            packed + static_cast<size_t>(j - j % TILE_TARGETS) * (steps + 1) + j % TILE_TARGETS;
        column[0] = Scan::start(code, width, lengths2, target);
        for (int step = 0; step < steps; ++step)
            column[(step + 1) * TILE_TARGETS] = Scan::targetEntry(code, step);
    }
}

//! The least keys of a vector of queries, in order, and their blocks.
struct Shortlists
{
    Words keys[SHORTLIST], blocks[SHORTLIST];

    void insert(Words key, Words block)
    {
        for (int rank = 0; rank < SHORTLIST; ++rank)
        {
            const Words held = keys[rank], heldBlock = blocks[rank], lower = lesser(held, key);
            keys[rank] = lower;
            const auto replaced = lower != held;
            blocks[rank] = select(replaced, block, heldBlock);
            block = select(replaced, heldBlock, block);
            key = select(replaced, held, key);
        }
    }

    void write(int queries, int* shortlists) const
    {
        for (int rank = 0; rank < SHORTLIST; ++rank)
        {
            ushort key[SHORT_LANES], block[SHORT_LANES];
            store(key, keys[rank]);
            store(block, blocks[rank]);
            for (int i = 0; i < SHORT_LANES && i < queries; ++i)
                shortlists[i * SHORTLIST + rank] = block[i] * TARGET_BLOCK + key[i] % TARGET_BLOCK;
        }
    }
};

//! twice() each place in a block.
const int PLACES[TARGET_BLOCK] = {0x00000, 0x10001, 0x20002, 0x30003, 0x40004, 0x50005,
                                  0x60006, 0x70007, 0x80008, 0x90009, 0xa000a, 0xb000b,
                                  0xc000c, 0xd000d, 0xe000e, 0xf000f};

//! Lowers `least` to the keys of a tile of targets, the first of which has that place in its block.
template <typename Scan>
SVMCV_NOINLINE void scanTile(const ushort* queries, const int* tile, int steps, int place,
                             Words* least)
{
    Words sums[TILE_VECTORS][TILE_TARGETS];
    for (int v = 0; v < TILE_VECTORS; ++v)
        for (int t = 0; t < TILE_TARGETS; ++t)
            sums[v][t] = allWords(tile[t]);
    const int* const last = tile + steps * TILE_TARGETS;
    do
    {
        tile += TILE_TARGETS;
        Words words[TILE_VECTORS];
        for (int v = 0; v < TILE_VECTORS; ++v, queries += SHORT_LANES)
            words[v] = load(queries);
        for (int t = 0; t < TILE_TARGETS; ++t)
            for (int v = 0; v < TILE_VECTORS; ++v)
                sums[v][t] = inRegister(Scan::add(sums[v][t], words[v], tile[t]));
    } while (tile != last);
    for (int t = 0; t < TILE_TARGETS; ++t)
        for (int v = 0; v < TILE_VECTORS; ++v)
            for (int half = 0; half < Scan::QUERIES_PER_LANE; ++half)
            {
                Words& key = least[half * TILE_VECTORS + v];
                key = lesser(key, Scan::keyOf(sums[v][t], half) | allWords(PLACES[place + t]));
            }
}

template <typename Scan>
void scanCodes(const uchar* queries, int queryCount, const int* packed, int targetCount, int width,
               int* shortlists)
{
    const int lanes = TILE_VECTORS * SHORT_LANES, vectors = TILE_VECTORS * Scan::QUERIES_PER_LANE;
    const int steps = Scan::stepsOf(width);
    alignas(64) ushort words[Scan::MAX_STEPS * lanes];
    for (int first = 0; first < queryCount; first += vectors * SHORT_LANES)
    {
        for (int lane = 0; lane < lanes; ++lane)
        {
            const uchar* codes[Scan::QUERIES_PER_LANE];
            for (int half = 0; half < Scan::QUERIES_PER_LANE; ++half)
            {
                const int i = first + half * lanes + lane;
                codes[half] = queries + static_cast<size_t>(i < queryCount ? i : first) * width;
            }
            for (int step = 0; step < steps; ++step)
                words[step * lanes + lane] = static_cast<ushort>(Scan::queryWord(codes, step));
        }

        Shortlists best[vectors];
        for (Shortlists& lists : best)
            for (int rank = 0; rank < SHORTLIST; ++rank)
                lists.keys[rank] = lists.blocks[rank] = allWords(-1);
        const int* tile = packed;
        for (int block = 0; block * TARGET_BLOCK < targetCount; ++block)
        {
            Words least[vectors];
            for (Words& key : least)
                key = allWords(-1);
            for (int place = 0; place < TARGET_BLOCK; place += TILE_TARGETS)
            {
                scanTile<Scan>(words, tile, steps, place, least);
                tile += (steps + 1) * TILE_TARGETS;
            }
            for (int v = 0; v < vectors; ++v)
                best[v].insert(least[v], allWords(twice(block)));
        }
        for (int v = 0, i = first; v < vectors && i < queryCount; ++v, i += SHORT_LANES)
            best[v].write(queryCount - i, shortlists + static_cast<size_t>(i) * SHORTLIST);
    }
}
