/* A photon of an aimed run and all the copies that splitting makes of it. They share its number, and so its
 * batch, which keeps the errors honest.
 *
 * Copies wait on their slot's stack and are walked depth first. Each has a random stream and a depth of its
 * own that follow from its ancestors alone, so any slot may take over a waiting copy without changing the
 * result. */
#ifndef TETMC_TRANSPORT_FAMILY_H
#define TETMC_TRANSPORT_FAMILY_H

#include "transport/ledger.h"
#include "transport/lookout.h"

#include <string.h>

enum { MAX_COPIES_AT_ONCE = 8 };

/* A lineage lets a replay retrace one copy: a byte for each split, which says which copy went on. */
enum { LINEAGE_WHICH = 0x0F, LINEAGE_DECLINED = 0x40, LINEAGE_LAST_SPLIT = 0x80 };

/* A slot's memory starts with this. Its lineage follows, if that is kept, and then its stack. */
typedef struct {
    uint32_t base, depth; /* Copies wait at the levels from `base` to below `depth`. */
    uint32_t splits;      /* In the lineage of the photon in flight. */
    uint32_t record;      /* In a replay. */
} Family;

/* A level of the stack starts with this. The photon's own fields follow, and then its history in each region.
 */
typedef struct {
    uint32_t count, next; /* Of the copies; the first went on at once. */
    uint32_t splits, stream;
    int32_t tet;
} Brood;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types and members.
#define COPIED_FIELDS(FIELD) PHOTON_FLIGHT_FIELDS(FIELD) PHOTON_OWN_FIELDS(FIELD)
#define FIELD_WORDS(type, name, needs) +(!(needs) || features & (needs) ? sizeof(type) / sizeof(uint32_t) : 0)
#define WRITE_PART(type, name, member) memcpy(words++, &photon->member, sizeof *words);
#define READ_PART(type, name, member) memcpy(&photon->member, words++, sizeof *words);
#define WRITE_FIELD(type, name, needs)                                                                       \
    if (!(needs) || walk.features & (needs)) {                                                               \
        PARTS_##type(WRITE_PART, name, name)                                                                 \
    }
#define READ_FIELD(type, name, needs)                                                                        \
    if (!(needs) || walk.features & (needs)) {                                                               \
        PARTS_##type(READ_PART, name, name)                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

TETMC_FN FamilyLayout family_layout(const SceneView *scene, bool keeps_lineage) {
    const int32_t features = scene->features;
    const uint32_t history = (features & FEATURE_DETECTORS ? 2 : 0) + (features & FEATURE_SCORES ? 4 : 0);
    FamilyLayout layout = {keeps_lineage ? (uint32_t)MAX_LINEAGE : 0, 0, 0, 0};
    layout.first_level = ((uint32_t)sizeof(Family) + layout.lineage_bytes) / 4;
    layout.level_words =
        (uint32_t)(sizeof(Brood) / 4 + scene->region_count * history COPIED_FIELDS(FIELD_WORDS));
    layout.slot_words =
        features & FEATURE_AIMED ? layout.first_level + scene->targets.most_depth * layout.level_words : 0;
    return layout;
}

TETMC_FN Family *family_of_slot(const TallyView *tally, uint32_t slot) {
    return (Family *)(tally->families + (size_t)slot * tally->family_layout.slot_words);
}

TETMC_FN uint8_t *family_lineage(Family *family) { return (uint8_t *)(family + 1); }

TETMC_FN Brood *family_level(const FamilyLayout *layout, Family *family, uint32_t level) {
    return (Brood *)((uint32_t *)family + layout->first_level + (size_t)level * layout->level_words);
}

TETMC_FN bool family_has_waiting(const Family *family) { return family->depth > family->base; }

/* Makes the photon the copy `which` of a split. The first keeps its stream and its flight. */
TETMC_FN void photon_become_copy(Walk walk, Photon *photon, uint32_t stream, uint32_t which,
                                 bool is_last_split) {
    photon->ceiling = is_last_split ? INFINITY : TARGET_SLACK;
    if (which == 0) return;
    photon->stream = (stream + which * 0x9E3779B9u) | STREAM_OF_COPY;
    photon->draw = 0;
    photon->flight =
        halvings_until_event(photon_draw(walk.scene, walk.features, photon).a) * photon->half_path;
}

/* Notes a step of the lineage, and returns whether the copy must split no more. */
TETMC_FN bool family_descend(Walk walk, Family *family, uint32_t step) {
    const uint32_t room = walk.tally->family_layout.lineage_bytes;
    const bool is_last = step == LINEAGE_DECLINED || family->depth >= walk.scene->targets.most_depth ||
                         family->splits + 1 == room;
    if (room)
        family_lineage(family)[family->splits++] = (uint8_t)(is_last ? step | LINEAGE_LAST_SPLIT : step);
    return is_last;
}

TETMC_FN void history_write(Walk walk, uint32_t *words) {
    for (uint32_t region = 0; region < walk.scene->region_count; region++) {
        if (walk.features & FEATURE_DETECTORS) {
            *words++ = float_to_bits((float)region_total(walk, region)->path);
            *words++ = region_total(walk, region)->scatters;
        }
        if (walk.features & FEATURE_SCORES) {
            const RegionScores scores = *region_scores(walk, region);
            *words++ = float_to_bits(scores.mua);
            *words++ = float_to_bits(scores.mus);
            *words++ = float_to_bits(scores.g);
            *words++ = float_to_bits(scores.transfer);
        }
    }
}

TETMC_FN void history_read(Walk walk, const uint32_t *words) {
    for (uint32_t region = 0; region < walk.scene->region_count; region++) {
        if (walk.features & FEATURE_DETECTORS) {
            const RegionTotal total = {float_from_bits(words[0]), words[1]};
            *region_total(walk, region) = total;
            words += 2;
        }
        if (walk.features & FEATURE_SCORES) {
            const RegionScores scores = {float_from_bits(words[0]), float_from_bits(words[1]),
                                         float_from_bits(words[2]), float_from_bits(words[3])};
            *region_scores(walk, region) = scores;
            words += 4;
        }
    }
}

TETMC_FN void family_push(Walk walk, Family *family, const Photon *photon, uint32_t count, uint32_t stream) {
    const Brood head = {count, 1, family->splits, stream, photon->tet};
    Brood *brood = family_level(&walk.tally->family_layout, family, family->depth++);
    uint32_t *words = (uint32_t *)(brood + 1);
    *brood = head;
    COPIED_FIELDS(WRITE_FIELD)
    history_write(walk, words);
}

/* Which split is the first too many depends on the order of the work, but not whether there is one. */
TETMC_FN bool pilot_overruns(Walk walk, uint32_t count) {
    return tally_is_pilot(walk.tally, walk.features) &&
           shared_add(walk.tally->stores[STORE_SUMMARY] + walk.tally->layout.first[TALLY_COPIES], count - 1) >
               walk.scene->targets.most_copies;
}

/* Between two stays: shares the photon's weight among `count` copies, of which it becomes one. */
TETMC_FN void family_split(Walk walk, Photon *photon, uint32_t count) {
    Family *family = family_of_slot(walk.tally, walk.slot);
    uint32_t step = walk.tally->stops_splitting || pilot_overruns(walk, count) ? LINEAGE_DECLINED : 0;
    if (walk.features & FEATURE_REPLAY)
        step = family->splits < MAX_LINEAGE
                   ? walk.tally->replayed.lineages[(size_t)family->record * MAX_LINEAGE + family->splits++]
                   : LINEAGE_DECLINED | LINEAGE_LAST_SPLIT;
    uint32_t stream = 0;
    if (!(step & LINEAGE_DECLINED)) {
        stream = photon_draw(walk.scene, walk.features, photon).a;
        scale_weights(walk, photon, 1.0f / (float)count);
        if (!(walk.features & FEATURE_REPLAY)) family_push(walk, family, photon, count, stream);
    }
    const bool is_last = walk.features & FEATURE_REPLAY ? (step & LINEAGE_LAST_SPLIT) != 0
                                                        : family_descend(walk, family, step);
    photon_become_copy(walk, photon, stream, step & LINEAGE_WHICH, is_last);
}

/* Puts the next waiting copy, if there is one, in the place of a photon that has ended. */
TETMC_FN bool family_take_next(Walk walk, Photon *photon) {
    if (!(walk.features & FEATURE_AIMED) || walk.features & FEATURE_REPLAY) return false;
    Family *family = family_of_slot(walk.tally, walk.slot);
    if (!family_has_waiting(family)) return false;
    Brood *brood = family_level(&walk.tally->family_layout, family, family->depth - 1);
    const Brood head = *brood;
    const uint32_t *words = (const uint32_t *)(brood + 1);
    brood->next = head.next + 1;
    family->depth -= head.next + 1 == head.count;
    family->splits = head.splits;
    COPIED_FIELDS(READ_FIELD)
    history_read(walk, words);
    photon_enter_tet(walk.scene, photon, head.tet);
    photon_enter_medium(walk.scene, walk.features, photon, photon->medium);
    if (walk.features & FEATURE_PER_TET)
        photon_take_optics(photon,
                           walk.scene->tet_optics[photon_optics_index(walk.scene, walk.features, photon)]);
    tally_open_gate(walk, photon, photon_gates_opened(walk.scene, photon) - 1);
    photon_become_copy(walk, photon, head.stream, head.next, family_descend(walk, family, head.next));
    photon->floor = first_floor(walk);
    tally_choose_tier(walk, photon);
    stay_begin(photon);
    photon->visit_start = photon_place(walk.features, photon);
    photon->room = photon_room(photon);
    if (watches_inside(walk.features)) lookout_limit_room(photon);
    photon->phase = PHASE_RESUME;
    return true;
}

/* Hands the oldest waiting copies, which have the most work before them, to a slot that has nothing to do. */
TETMC_FN void family_give(const FamilyLayout *layout, Family *from, Family *to) {
    const uint32_t level = from->base++;
    const uint32_t *words = (const uint32_t *)family_level(layout, from, level);
    for (uint32_t i = 0; i < layout->level_words; i++)
        ((uint32_t *)family_level(layout, to, level))[i] = words[i];
    for (uint32_t i = 0; i < ((const Brood *)words)->splits; i++)
        family_lineage(to)[i] = family_lineage(from)[i];
    to->base = level;
    to->depth = level + 1;
}

#endif
