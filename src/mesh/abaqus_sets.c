/* Which tets are in each set of an Abaqus input. */
#include "mesh/abaqus_deck.h"

/* Bounds the work: sets may hold each other, and overlap without end. */
static const double most_visits_per_tet = 1000, most_visits_besides = 1e7;

typedef struct {
    AbaqusDeck *deck;
    AbaqusPart *part;
    const char *path;
    TagMap numbers;     /* Of the part's tets. */
    int32_t *tet_marks; /* 1 + the set that last reached each tet. */
    int32_t *set_marks;
    int32_t *best_sizes;      /* Of the listed set that each tet has so far. */
    LIST(int32_t) sets, tets; /* What the present set holds. */
    double visits;
} Search;

static int64_t first_from(const TagMap *map, int64_t tag) {
    int64_t low = 0;
    for (int64_t high = map->count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (map->entries[middle].tag < tag)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static tetmc_status reach(Search *search, AbaqusMember member, int32_t mark, tetmc_error *err) {
    if (!member.step) {
        if (search->set_marks[member.first] != mark) TRY(APPEND(search->sets, member.first, err));
        search->set_marks[member.first] = mark;
        return TETMC_OK;
    }
    const TagMap *map = &search->numbers;
    for (int64_t i = first_from(map, member.first); i < map->count && map->entries[i].tag <= member.last;
         i++) {
        const int32_t tet = (int32_t)map->entries[i].value;
        search->visits++;
        if ((map->entries[i].tag - member.first) % member.step || search->tet_marks[tet] == mark) continue;
        search->tet_marks[tet] = mark;
        TRY(APPEND(search->tets, tet, err));
    }
    return TETMC_OK;
}

static tetmc_status collect(Search *search, int32_t index, tetmc_error *err) {
    search->sets.count = search->tets.count = 0;
    TRY(reach(search, (AbaqusMember){.first = index}, index + 1, err));
    for (int32_t i = 0; i < search->sets.count; i++) {
        const AbaqusSet *set = &search->deck->sets.items[search->sets.items[i]];
        for (int32_t k = 0; k < set->members.count; k++) {
            TRY(reach(search, set->members.items[k], index + 1, err));
            if (++search->visits > most_visits_per_tet * (double)search->numbers.count + most_visits_besides)
                return BAD_INPUT(err, IN_FILE(search->path), "export only the sets that are regions",
                                 "the sets hold each tet more than %g times", most_visits_per_tet);
        }
    }
    return TETMC_OK;
}

static tetmc_status apply_set(Search *search, const AbaqusSet *set, tetmc_error *err) {
    for (int32_t i = 0; i < search->tets.count; i++) {
        const int32_t index = search->tets.items[i];
        AbaqusTet *tet = &search->part->tets.items[index];
        if (set->material && tet->groups[BY_MATERIAL] && tet->groups[BY_MATERIAL] != set->material)
            return BAD_INPUT(err, ((Location){search->path, (long)tet->line}), "put it in one solid section",
                             "element %d has two materials", tet->number);
        if (set->material) tet->groups[BY_MATERIAL] = set->material;
        if (!set->is_listed || (tet->groups[BY_SET] && search->best_sizes[index] <= search->tets.count))
            continue;
        tet->groups[BY_SET] = set->name;
        search->best_sizes[index] = search->tets.count;
    }
    return TETMC_OK;
}

static tetmc_status group_part(Search *search, int32_t part, tetmc_error *err) {
    const int32_t count = search->part->tets.count;
    TRY(ALLOCATE(search->numbers.entries, count, err));
    TRY(ALLOCATE(search->tet_marks, count, err));
    TRY(ALLOCATE(search->best_sizes, count, err));
    TRY(ALLOCATE(search->set_marks, search->deck->sets.count, err));
    for (int32_t tet = 0; tet < count; tet++)
        search->numbers.entries[search->numbers.count++] =
            (Tagged){search->part->tets.items[tet].number, tet};
    const Tagged *repeated = tag_map_sort(&search->numbers);
    if (repeated)
        return BAD_INPUT(
            err, ((Location){search->path, (long)search->part->tets.items[repeated->value].line}),
            "give each element its own number", "element %lld is defined twice", (long long)repeated->tag);
    for (int32_t i = 0; i < search->deck->sets.count; i++) {
        const AbaqusSet *set = &search->deck->sets.items[i];
        if (set->part != part || !(set->is_listed || set->material)) continue;
        TRY(collect(search, i, err));
        TRY(apply_set(search, set, err));
    }
    return TETMC_OK;
}

tetmc_status abaqus_group_tets(AbaqusDeck *deck, const char *path, tetmc_error *err) {
    for (int32_t part = 0; part < deck->parts.count; part++) {
        Search search = {.deck = deck, .part = &deck->parts.items[part], .path = path};
        const tetmc_status status = search.part->tets.count ? group_part(&search, part, err) : TETMC_OK;
        free(search.numbers.entries);
        free(search.tet_marks);
        free(search.set_marks);
        free(search.best_sizes);
        free(search.sets.items);
        free(search.tets.items);
        TRY(status);
    }
    return TETMC_OK;
}
