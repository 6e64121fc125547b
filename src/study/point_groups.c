#include "study/point_groups.h"

#include "base/memory.h"
#include "base/text.h"
#include "config/oct_settings.h"
#include "scene/resolution.h"

#include <string.h>

/* A launch is closed at this many summary cells. */
#define LAUNCH_CELLS 32768.0

/* A point's differences from the first, as texts that are equal for points that can share. */
typedef struct {
    char *launch_key, *walk_key;
    bool alone;
    int next; /* The next point of its walk, or 0. */
    int size; /* Of the walk that it begins; 0 if it begins none, or once that is in a launch. */
    int last;
    double cells; /* In a row of its summary. */
} SweepPoint;

typedef struct {
    FILE *launch, *walk;
} KeyStreams;

static bool note_difference(void *user, const char *key, const char *first_value, const char *value) {
    (void)first_value;
    const KeyStreams *streams = user;
    if (settings_key_is_indirect(key)) return true;
    const KeyKind kind = scene_key_kind(key);
    if (kind == KEY_SHARES_NOTHING) fprintf(streams->launch, "%s=%s\n", key, value);
    if (kind != KEY_SHARES_WALK) fprintf(streams->walk, "%s=%s\n", key, value);
    return true;
}

static tetmc_status describe_point(const Mesh *mesh, const Settings *first, const Settings *settings,
                                   SweepPoint *point, tetmc_error *err) {
    size_t sizes[2];
    KeyStreams streams = {open_memstream(&point->launch_key, &sizes[0]),
                          open_memstream(&point->walk_key, &sizes[1])};
    if (streams.launch && streams.walk) {
        settings_compare(first, settings, note_difference, &streams);
        if (resolution_needs_fine_walk(mesh, settings)) note_difference(&streams, "fine walk", "", "");
    }
    if (streams.launch) point->launch_key = text_close_stream(streams.launch, &point->launch_key);
    if (streams.walk) point->walk_key = text_close_stream(streams.walk, &point->walk_key);
    point->cells =
        (double)tally_row_length(&(TallyRequest){.settings = settings, .mesh = mesh}, STORE_SUMMARY);
    point->alone |= settings->run.precision > 0 || settings->run.time_limit > 0 ||
                    settings->run.separate_sources || settings_vary_by_tet(settings) ||
                    settings->run.importance || settings->run.derivatives ||
                    settings_have_fluorescence(settings) || settings_have_dose_threshold(settings) ||
                    settings_first_oct(settings);
    return point->launch_key && point->walk_key ? TETMC_OK : OUT_OF_MEMORY(err);
}

static void join_walks(SweepPoint *points, int count) {
    for (int i = 0; i < count; i++) {
        SweepPoint *leader = &points[i];
        for (SweepPoint *other = points; !points[i].alone && other < points + i && leader == &points[i];
             other++)
            if (other->size > 0 && other->size < MAX_COMPANIONS &&
                strcmp(other->walk_key, points[i].walk_key) == 0)
                leader = other;
        if (leader != &points[i]) points[leader->last].next = i;
        leader->last = i;
        leader->size++;
    }
}

/* Takes the walk that `opener` begins, and later ones while they fit. Shared and lone walks run in different
 * kernels, so they do not mix. */
static void fill_launch(PointGroups *groups, SweepPoint *points, int count, int opener,
                        const Settings *settings, double launch_photons, Launch *launch) {
    const bool shared = points[opener].size > 1;
    for (int i = opener; i < count; i++) {
        if (!points[i].size || (points[i].size > 1) != shared ||
            strcmp(points[i].launch_key, points[opener].launch_key) != 0)
            continue;
        groups->walk_sizes[launch->first_walk + launch->walk_count++] = points[i].size;
        for (int member = i; points[i].size > 0; member = points[member].next, points[i].size--)
            groups->points[launch->first + launch->count++] = member;
        if (launch->alone || launch->walk_count * (double)settings->run.photons >= launch_photons ||
            launch->count * points[opener].cells >= LAUNCH_CELLS)
            return;
    }
}

static tetmc_status group_points(const Mesh *mesh, const Settings *settings, SweepPoint *points, int count,
                                 int first_wanted, double launch_photons, PointGroups *groups,
                                 tetmc_error *err) {
    for (int i = 0; i < count; i++) TRY(describe_point(mesh, &settings[0], &settings[i], &points[i], err));
    TRY(ALLOCATE(groups->points, count, err));
    TRY(ALLOCATE(groups->walk_sizes, count, err));
    TRY(ALLOCATE(groups->launches, count, err));
    join_walks(points, count);
    for (int i = 0; i < count; i++)
        if (points[i].last < first_wanted) points[i].size = 0;
    Launch launch = {0};
    for (int i = 0; i < count; i++) {
        if (!points[i].size) continue;
        launch = (Launch){.first = launch.first + launch.count,
                          .first_walk = launch.first_walk + launch.walk_count,
                          .alone = points[i].alone};
        fill_launch(groups, points, count, i, &settings[i], launch_photons, &launch);
        groups->launches[groups->launch_count++] = launch;
    }
    return TETMC_OK;
}

tetmc_status point_groups_create(const Mesh *mesh, const Settings *settings, int count, int first_wanted,
                                 bool all_alone, double launch_photons, PointGroups *groups,
                                 tetmc_error *err) {
    *groups = (PointGroups){0};
    SweepPoint *points = NULL;
    TRY(ALLOCATE(points, count, err));
    for (int i = 0; i < count; i++) points[i].alone = all_alone;
    const tetmc_status status =
        group_points(mesh, settings, points, count, first_wanted, launch_photons, groups, err);
    for (int i = 0; i < count; i++) {
        free(points[i].launch_key);
        free(points[i].walk_key);
    }
    free(points);
    return status;
}

void point_groups_free(PointGroups *groups) {
    free(groups->points);
    free(groups->walk_sizes);
    free(groups->launches);
    *groups = (PointGroups){0};
}
