/* The sites that a photon leaves in a dye (dye.h), and the packets that set out from them once it has ended.
 * They keep its number, and so its batch, which keeps the errors honest.
 *
 * The emission's ledger gets what the dye generated as killed by roulette, and the packets as revived. */
#ifndef TETMC_TRANSPORT_FLUORESCENCE_H
#define TETMC_TRANSPORT_FLUORESCENCE_H

#include "transport/launch.h"

/* A site is reached once rounding leaves less than this share of a quantum, which is carried to the next. */
#define SITE_TOLERANCE 0x1p-14f

/* Keeps one site of each two, with the weight of both, and goes on with a comb that is twice as coarse. */
TETMC_FN void sites_thin(Sites *sites, Photon *photon, float u) {
    TETMC_ROLLED
    for (uint32_t i = 0; i < MAX_SITES / 2; i++) {
        const Site *pair = &sites->list[2 * i];
        const float both = pair[0].weight + pair[1].weight;
        sites->list[i] = pair[u * both >= pair[0].weight];
        sites->list[i].weight = both;
    }
    sites->count = MAX_SITES / 2;
    photon->to_site += u < 0.5f ? 0.0f : photon->quantum;
    photon->quantum *= 2.0f;
}

/* At a tick. The comb begins where a photon first meets the dye, with a quantum that suits its weight there,
 * so one that comes to a deep tumour leaves as many sites as a fresh one would. */
TETMC_FN void photon_leave_site(Walk walk, Photon *photon) {
    const SceneView *scene = walk.scene;
    if (photon->glow == 0.0f || photon->to_site > SITE_TOLERANCE * photon->quantum) return;
    const float u = uniform(photon_draw(scene, walk.features, photon).a);
    if (photon->quantum == 0.0f) {
        const float quantum = scene->dye.regions[scene->media[photon->medium].region].quantum;
        photon->quantum = greater(photon->weight * quantum, FAINTEST_WEIGHT);
        photon->to_site += u * photon->quantum;
        return;
    }
    Sites *sites = &walk.tally->sites[walk.slot];
    const Site site = {walk.features & FEATURE_FINE ? photon->anchor : photon->position, photon->position,
                       photon->tet, photon->clock, photon->quantum};
    sites->list[sites->count++] = site;
    photon->to_site += photon->quantum;
    if (sites->count == MAX_SITES) sites_thin(sites, photon, u);
}

/* Makes the photon a packet that the dye emits: in any direction, and after an exponential delay. */
TETMC_FN void photon_emit(Walk walk, Photon *photon, Site site) {
    const SceneView *scene = walk.scene;
    const Random r = photon_draw(scene, walk.features, photon);
    const uint32_t region = scene->mesh.regions[site.tet];
    const float cosine = uniform_signed(r.a);
    photon_set_place(walk.features, photon, site.place, site.remainder);
    photon->direction = deflect(vec3(0, 0, 1), cosine, sine_of_cosine(cosine), uniform_angle(r.b));
    if (walk.features & FEATURE_POLARISED) photon->polarisation = unpolarised_along(photon->direction);
    photon->clock = mad(halvings_until_event(r.c), scene->dye.regions[region].half_life, site.clock);
    photon->flight = halvings_until_event(r.d);
    photon->half_path = 1.0f;
    photon->weight = site.weight;
    photon->cutoff = greater(site.weight * scene->roulette, FAINTEST_WEIGHT);
    photon->to_site = INFINITY;
    photon->floor = first_floor(walk);
    photon->debt = photon->path = photon->clock_carry = 0.0f;
    photon->stalls = photon->scatters = 0;
    photon_enter_medium(scene, walk.features, photon, scene->dye.emitted_media + region);
    if (walk.features & FEATURE_DETECTORS) region_totals_clear(walk);
    tally_ledger(walk, photon, FATE_REVIVED, 1.0f);
    stay_begin(photon);
    photon_settle(walk, photon, photon_arrive(walk, photon, site.tet, LINK_NONE));
}

/* In an aimed run a packet's own copies go first, and the next packet then begins at the depth where the
 * exciting photon ended, with a stream of its own. So it does not matter who took over those copies. Returns
 * false while some are waiting. */
TETMC_FN bool family_make_way(Walk walk, Photon *photon, Sites *sites) {
    Family *family = family_of_slot(walk.tally, walk.slot);
    if (photon_excites(photon)) {
        sites->depth = family->depth;
        sites->stream = photon_draw(walk.scene, walk.features, photon).a;
    }
    if (family_has_waiting(family) && family->depth > sites->depth) return false;
    family->depth = sites->depth;
    family->base = family->base < sites->depth ? family->base : sites->depth;
    photon->stream = (sites->stream + sites->count * 0x9E3779B9u) | STREAM_OF_COPY;
    photon->draw = 0;
    photon->ceiling = sites->depth < walk.scene->targets.most_depth ? TARGET_SLACK : INFINITY;
    return true;
}

/* Puts an emitted packet or a waiting copy, if there is one, in the place of a photon that has ended. A
 * packet that is emitted too late has ended too. */
TETMC_FN bool photon_take_next(Walk walk, Photon *photon) {
    Sites *sites = walk.features & FEATURE_DYE ? &walk.tally->sites[walk.slot] : NULL;
    if (!sites || !sites->count || (walk.features & FEATURE_AIMED && !family_make_way(walk, photon, sites)))
        return family_take_next(walk, photon);
    if (photon_excites(photon)) photon->row += (uint32_t)walk.scene->dye.row_shift;
    photon_emit(walk, photon, sites->list[--sites->count]);
    return true;
}

#endif
