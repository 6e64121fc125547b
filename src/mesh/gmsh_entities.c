/* What a Gmsh file says of its volumes: $PhysicalNames, $Entities and $PartitionedEntities. */
#include "base/memory.h"
#include "mesh/gmsh_sections.h"

enum { SHORTEST_VOLUME_BYTES = 16 };

tetmc_status gmsh_read_names(GmshReader *reader, tetmc_error *err) {
    GmshFile *file = &reader->file;
    int64_t count = 0, dimension = 0, group = 0;
    TRY(scanner_next_integer(&file->text, "the count of names", 0, INT32_MAX, &count, err));
    for (int64_t i = 0; i < count; i++) {
        TRY(scanner_next_integer(&file->text, "a physical group's dimension", 0, GMSH_VOLUME, &dimension,
                                 err));
        TRY(scanner_next_integer(&file->text, "a physical group's tag", -INT32_MAX, INT32_MAX, &group, err));
        const Location at = file->text.at;
        const Word name = gmsh_name(file);
        if (dimension == GMSH_VOLUME)
            TRY(draft_name_label(reader->draft, (int32_t)llabs(group), name.text, name.length, at, err));
    }
    return TETMC_OK;
}

typedef struct {
    int64_t count;
    int64_t last; /* Without its sign, which is only a sense; 0 in an empty list. */
} TagList;

static tetmc_status read_tag_list(GmshFile *file, TagList *list, tetmc_error *err) {
    *list = (TagList){0};
    TRY(gmsh_count(file, "a count of tags", &list->count, err));
    for (int64_t i = 0; i < list->count; i++) TRY(gmsh_int(file, "a tag", -INT32_MAX, &list->last, err));
    list->last = llabs(list->last);
    return TETMC_OK;
}

/* A curve or a surface may have infinite bounds, so these are not read as numbers. */
static void skip_reals(GmshFile *file, size_t count) {
    for (size_t i = 0; i < count && !file->binary && scanner_seek_word(&file->text); i++)
        scanner_word(&file->text);
    if (file->binary) file->text.cursor += (size_t)fmin(8.0 * count, scanner_bytes_left(&file->text));
}

/* An entity ends in its bounds, its physical groups, and the entities around it. */
static tetmc_status read_groups(GmshFile *file, int dimension, TagList *groups, tetmc_error *err) {
    TagList border;
    skip_reals(file, dimension || file->version == GMSH_4_0 ? 6 : 3);
    TRY(read_tag_list(file, groups, err));
    return dimension ? read_tag_list(file, &border, err) : TETMC_OK;
}

static tetmc_status read_counts(GmshFile *file, int64_t counts[GMSH_VOLUME + 1], TagMap *volumes,
                                tetmc_error *err) {
    for (int k = 0; k <= GMSH_VOLUME; k++) TRY(gmsh_count(file, "a count of entities", &counts[k], err));
    TRY(scanner_require_room(&file->text, counts[GMSH_VOLUME], SHORTEST_VOLUME_BYTES, "volumes", err));
    return ALLOCATE(volumes->entries, counts[GMSH_VOLUME], err);
}

static tetmc_status sort_volumes(const GmshReader *reader, TagMap *volumes, tetmc_error *err) {
    const Tagged *repeated = tag_map_sort(volumes);
    if (!repeated) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(reader->draft->path), GMSH_SAVE_AGAIN, "volume %lld is defined twice",
                     (long long)repeated->tag);
}

tetmc_status gmsh_read_entities(GmshReader *reader, tetmc_error *err) {
    GmshFile *file = &reader->file;
    int64_t counts[GMSH_VOLUME + 1], tag = 0;
    TRY(read_counts(file, counts, &reader->volumes, err));
    for (int dimension = 0; dimension <= GMSH_VOLUME; dimension++)
        for (int64_t i = 0; i < counts[dimension]; i++) {
            TagList groups;
            TRY(gmsh_int(file, "an entity's tag", 0, &tag, err));
            TRY(read_groups(file, dimension, &groups, err));
            if (dimension != GMSH_VOLUME) continue;
            if (groups.count > 1) TRY(gmsh_check_shared_volume(reader, tag, err));
            reader->volumes.entries[reader->volumes.count++] = (Tagged){tag, groups.last};
        }
    return sort_volumes(reader, &reader->volumes, err);
}

static tetmc_status skip_ghosts(GmshFile *file, tetmc_error *err) {
    int64_t count = 0, ignored = 0;
    TRY(gmsh_count(file, "the count of ghost entities", &count, err));
    for (int64_t i = 0; i < count; i++) {
        TRY(gmsh_int(file, "a ghost entity's tag", 0, &ignored, err));
        TRY(gmsh_int(file, "a ghost entity's partition", 0, &ignored, err));
    }
    return TETMC_OK;
}

tetmc_status gmsh_read_partitions(GmshReader *reader, tetmc_error *err) {
    GmshFile *file = &reader->file;
    int64_t partition_count = 0, counts[GMSH_VOLUME + 1], lowest = INT64_MAX, highest = 0;
    TRY(gmsh_count(file, "the count of partitions", &partition_count, err));
    TRY(skip_ghosts(file, err));
    TRY(read_counts(file, counts, &reader->partitions, err));
    for (int dimension = 0; dimension <= GMSH_VOLUME; dimension++)
        for (int64_t i = 0; i < counts[dimension]; i++) {
            int64_t tag = 0, parent_dimension = 0, parent = 0;
            TagList partitions, groups;
            TRY(gmsh_int(file, "an entity's tag", 0, &tag, err));
            TRY(gmsh_int(file, "its parent's dimension", 0, &parent_dimension, err));
            TRY(gmsh_int(file, "its parent's tag", 0, &parent, err));
            TRY(read_tag_list(file, &partitions, err));
            TRY(read_groups(file, dimension, &groups, err));
            if (dimension != GMSH_VOLUME) continue;
            reader->partitions.entries[reader->partitions.count++] = (Tagged){tag, parent};
            if (partitions.last < lowest) lowest = partitions.last;
            if (partitions.last > highest) highest = partitions.last;
        }
    if (partition_count > 1 && lowest == highest)
        return BAD_INPUT(err, IN_FILE(reader->draft->path), "save all the partitions in one file",
                         "the file holds only one of the mesh's %lld partitions", (long long)partition_count);
    return sort_volumes(reader, &reader->partitions, err);
}
