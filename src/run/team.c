#include "run/team.h"

#include "base/guest.h"
#include "base/memory.h"

#include <string.h>

/* A cell travels as its carries and two 31-bit halves, whose sums over any number of ranks cannot wrap. */
enum { CHUNK_CELLS = 1 << 18, HALF_BITS = 31, WORDS_PER_CELL = 3 };

static bool host_sum(const tetmc_team *team, uint64_t *values, size_t count) {
    HOST_SCOPE();
    return team->sum(team->user, values, count);
}

tetmc_status team_sum(const tetmc_team *team, uint64_t *values, size_t count, tetmc_error *err) {
    if (team->size == 1 || count == 0 || host_sum(team, values, count)) return TETMC_OK;
    return FAILURE(err, NOWHERE, "look for the message of the rank that failed", "the ranks lost touch");
}

static tetmc_status gather_chunk(const tetmc_team *team, Store *store, bool for_all, uint64_t first,
                                 size_t count, uint64_t *words, tetmc_error *err) {
    const WideSum half = (WideSum)1 << HALF_BITS;
    for (size_t i = 0; i < count; i++) {
        const WideSum value = store_cell(store, first + i);
        words[WORDS_PER_CELL * i] = (uint64_t)(value & (half - 1));
        words[WORDS_PER_CELL * i + 1] = (uint64_t)(value >> HALF_BITS & (half - 1));
        words[WORDS_PER_CELL * i + 2] = (uint64_t)(value >> 2 * HALF_BITS);
    }
    TRY(team_sum(team, words, WORDS_PER_CELL * count, err));
    for (size_t i = 0; i < count; i++) {
        const uint64_t *parts = words + WORDS_PER_CELL * i;
        const WideSum sum =
            team->rank > 0 && !for_all ? 0 : parts[0] + half * (parts[1] + half * (int64_t)parts[2]);
        if (sum != store_cell(store, first + i)) TRY(store_set_cell(store, first + i, sum, err));
    }
    return TETMC_OK;
}

/* Sends whole words: each rank adds zeros, but for the sender. */
static tetmc_status send_words(const tetmc_team *team, int sender, void *bytes, size_t size,
                               tetmc_error *err) {
    if (team->rank != sender && size) memset(bytes, 0, size);
    return team_sum(team, bytes, size / sizeof(uint64_t), err);
}

/* The same for bytes that need not be whole words. */
static tetmc_status send_bytes(const tetmc_team *team, int sender, void *bytes, size_t size,
                               tetmc_error *err) {
    const size_t count = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    uint64_t *words = NULL;
    TRY(ALLOCATE(words, count, err));
    if (team->rank == sender) memcpy(words, bytes, size);
    const tetmc_status status = send_words(team, sender, words, count * sizeof *words, err);
    memcpy(bytes, words, size);
    free(words);
    return status;
}

static tetmc_status gather_records(const tetmc_team *team, int sender, Harvest *harvest, tetmc_error *err) {
    _Static_assert(sizeof(Record) % sizeof(uint64_t) == 0, "whole words");
    const size_t regions = (size_t)harvest->settings->region_count,
                 start = team->rank == sender ? 0 : harvest->record_count;
    uint64_t count = harvest->record_count;
    TRY(send_words(team, sender, &count, sizeof count, err));
    if (count == 0) return TETMC_OK;
    TRY(harvest_reserve_records(harvest, start + count, err));
    TRY(send_words(team, sender, harvest->records + start, count * sizeof(Record), err));
    TRY(send_bytes(team, sender, harvest->record_visits + start * regions,
                   count * regions * sizeof(RegionVisit), err));
    harvest->record_count = team->rank == 0 ? start + count : start;
    return TETMC_OK;
}

tetmc_status team_gather_store(const tetmc_team *team, Store *store, bool for_all, tetmc_error *err) {
    if (team->size == 1) return TETMC_OK;
    const uint64_t cells = store_tier_length(&store->layout);
    uint64_t *words = NULL, lit[MAX_TIERS];
    for (int tier = 0; tier < MAX_TIERS; tier++) lit[tier] = store->lit[tier];
    TRY(team_sum(team, lit, MAX_TIERS, err));
    tetmc_status status = ALLOCATE(words, WORDS_PER_CELL * CHUNK_CELLS, err);
    for (uint32_t tier = 0; tier < store->layout.tiers; tier++) {
        store->lit[tier] = lit[tier] > 0;
        for (uint64_t first = 0; lit[tier] && first < cells && status == TETMC_OK; first += CHUNK_CELLS)
            status = gather_chunk(team, store, for_all, tier * cells + first,
                                  cells - first < CHUNK_CELLS ? cells - first : CHUNK_CELLS, words, err);
    }
    free(words);
    return status;
}

tetmc_status team_gather_records(const tetmc_team *team, Harvest *harvest, tetmc_error *err) {
    for (int sender = 1; sender < team->size; sender++) TRY(gather_records(team, sender, harvest, err));
    return TETMC_OK;
}

tetmc_status team_share_loss(const tetmc_team *team, Harvest *harvest, tetmc_error *err) {
    uint64_t any = harvest->loss.inverted_number != 0;
    TRY(team_sum(team, &any, 1, err));
    for (int sender = 0; any && sender < team->size; sender++) {
        Loss loss = harvest->loss;
        TRY(send_words(team, sender, &loss, sizeof loss, err));
        harvest_add_loss(harvest, loss);
    }
    return TETMC_OK;
}

tetmc_status team_share_summary(const tetmc_team *team, tetmc_summary **summary, tetmc_error *err) {
    if (team->size == 1) return TETMC_OK;
    const json_t *tree = team->rank == 0 ? (*summary)->tree : NULL;
    uint64_t words = tree ? json_dumpb(tree, NULL, 0, JSON_COMPACT) / sizeof words + 1 : 0;
    uint64_t *text = NULL;
    TRY(team_sum(team, &words, 1, err));
    TRY(ALLOCATE(text, words, err));
    if (tree) json_dumpb(tree, (char *)text, words * sizeof words, JSON_COMPACT);
    tetmc_status status = team_sum(team, text, words, err);
    if (status == TETMC_OK && !tree) status = summary_parse((const char *)text, NOWHERE, summary, err);
    free(text);
    return status;
}
