/* TetGen runs twice: a rough mesh finds the closed spaces, and a seed in each then gives it its label and
 * element size in the final one. */
#include "meshing/poly_mesh.h"

#include "meshing/compartments.h"

typedef struct {
    Model *model;
    Tetgen tetgen;
    TetSoup rough, fine;
    Compartments compartments;
    double expected_tets;
} Meshing;

/* Reports the trouble of TetGen's last run. */
static tetmc_status explain_trouble(Meshing *meshing, tetmc_error *err) {
    const Model *model = meshing->model;
    const Tetgen failed = meshing->tetgen;
    int32_t facets[2];
    TRY(tetgen_find_crossing(&meshing->tetgen, &model->plc, facets, err));
    if (facets[0] >= 0) return model_refuse_crossing(model, facets, err);
    return BAD_INPUT(err, IN_FILE(model->path),
                     failed.exhausted
                         ? "ask for larger elements or a larger --quality, or widen the thinnest gaps"
                         : "check that the surfaces are closed, and move apart those that almost touch",
                     "TetGen %s on this geometry", failed.trouble);
}

static tetmc_status bungled(Meshing *meshing, const char *trouble, tetmc_error *err) {
    snprintf(meshing->tetgen.trouble, sizeof meshing->tetgen.trouble, "%s", trouble);
    return explain_trouble(meshing, err);
}

static tetmc_status run(Meshing *meshing, const Plc *plc, const SeedList *seeds, const char *switches,
                        TetSoup *soup, tetmc_error *err) {
    /* Some thirty times what it takes. */
    const double cpu_seconds = 60 + 2e-4 * plc->corners.count + 3e-4 * meshing->expected_tets;
    TRY(tetgen_run(&meshing->tetgen, plc, seeds, switches, cpu_seconds, err));
    if (!meshing->tetgen.trouble[0]) TRY(tet_soup_read(&meshing->tetgen, soup, err));
    return meshing->tetgen.trouble[0] ? explain_trouble(meshing, err) : TETMC_OK;
}

/* The first facet with a node that no tet uses, or -1. The rough mesh keeps the numbers of the nodes. */
static int32_t find_loose_facet(const Plc *plc, const TetSoup *rough, bool *used) {
    for (int32_t tet = 0; tet < rough->tet_count; tet++)
        for (int k = 0; k < 4; k++)
            if (rough->tets[tet][k] < plc->nodes.count) used[rough->tets[tet][k]] = true;
    for (int32_t facet = 0; facet < plc->facets.count; facet++) {
        const Span polygons = plc->facets.items[facet].polygons;
        for (int32_t polygon = polygons.first; polygon < polygons.first + polygons.count; polygon++)
            for (int32_t k = 0; k < plc->polygons.items[polygon].count; k++)
                if (!used[plc_node(plc, polygon, k)]) return facet;
    }
    return -1;
}

static tetmc_status check_facets_used(Meshing *meshing, tetmc_error *err) {
    const Plc *plc = &meshing->model->plc;
    bool *used;
    TRY(ALLOCATE(used, plc->nodes.count, err));
    const int32_t loose = find_loose_facet(plc, &meshing->rough, used);
    free(used);
    if (loose < 0) return TETMC_OK;
    const Vector near = plc_facet_point(plc, loose);
    return BAD_INPUT(
        err, plc->facets.items[loose].origin, "add the facets that are missing beside it, or remove it",
        "the facet with a corner at (%g, %g, %g) borders no closed space", near.x, near.y, near.z);
}

/* Also tells the model what volume each region should have. */
static tetmc_status choose_sizes(Meshing *meshing, SeedList *seeds, tetmc_error *err) {
    Model *model = meshing->model;
    const Compartments *compartments = &meshing->compartments;
    double total = 0;
    for (int32_t i = 0; i < compartments->count; i++)
        if (!compartments->items[i].seed.hollow) total += compartments->items[i].volume;
    TRY(model_check_filled(model, total, err));
    for (int32_t i = 0; i < compartments->count; i++) {
        Seed seed = compartments->items[i].seed;
        if (!seed.hollow) {
            TRY(model_add_region(model, seed.label, "", err));
            Region *region = model_region(model, seed.label);
            region->volume += compartments->items[i].volume;
            if (seed.max_volume == 0 || region->element_size > 0)
                seed.max_volume = model_max_volume(model, seed.label, total);
            meshing->expected_tets += 2 * compartments->items[i].volume / seed.max_volume;
        }
        TRY(APPEND(*seeds, seed, err));
    }
    return model_check_room(model, meshing->expected_tets, err);
}

/* Whether the mesh has the labels that were asked for, no others, and the rough mesh's volume for each.
 * TetGen merges facets that are within 0.1 degree of one plane and cuts them anew, which changes volumes a
 * little. */
static bool is_as_asked(const Mesh *mesh, const Model *model) {
    int32_t wanted = 0;
    for (int32_t i = 0; i < model->regions.count; i++) wanted += model->regions.items[i].volume > 0;
    for (const MeshRegion *made = mesh->regions; made < mesh->regions + mesh->region_count; made++) {
        const Region *asked = model_region(model, made->label);
        if (!asked || fabs(made->volume - asked->volume) > 1e-3 * asked->volume) return false;
    }
    return mesh->region_count == wanted;
}

static tetmc_status fill(Meshing *meshing, const tetmc_log *log, Mesh **mesh, TetgenInput *input,
                         tetmc_error *err) {
    const Model *model = meshing->model;
    TRY(run(meshing, &model->plc, &(SeedList){0}, "-pAJFQ", &meshing->rough, err));
    TRY(check_facets_used(meshing, err));
    TRY(compartments_find(&meshing->rough, &meshing->compartments, err));
    TRY(compartments_label_by_seeds(&meshing->compartments, &meshing->rough, model, log, err));
    TRY(choose_sizes(meshing, &input->seeds, err));
    snprintf(input->switches, sizeof input->switches, "-pq%gAaFQ", model_quality(model));
    TRY(plc_weld((const Plc *[]){&model->plc}, 1, &input->plc, err));

    const TetSoup *fine = &meshing->fine;
    TRY(run(meshing, &input->plc, &input->seeds, input->switches, &meshing->fine, err));
    const tetmc_status status =
        mesh_from_arrays((const double *)fine->nodes, fine->node_count, (const int32_t *)fine->tets,
                         fine->labels, fine->tet_count, mesh, err);
    if (status == TETMC_BAD_INPUT) return bungled(meshing, "made faulty tets", err);
    TRY(status);
    return is_as_asked(*mesh, model) ? TETMC_OK : bungled(meshing, "gave a region the wrong volume", err);
}

tetmc_status poly_mesh(Model *model, const tetmc_log *log, Mesh **mesh, TetgenInput *input,
                       tetmc_error *err) {
    Meshing meshing = {.model = model};
    TRY(tetgen_open(&meshing.tetgen, err));
    const tetmc_status status = fill(&meshing, log, mesh, input, err);
    tetgen_close(&meshing.tetgen);
    tet_soup_free(&meshing.rough);
    tet_soup_free(&meshing.fine);
    free(meshing.compartments.items);
    return status;
}
