/* What a detector makes of a photon's polarisation. Its s is its `up`, carried to each ray by the shortest
 * rotation from the direction against its axis, as an ideal lens would. */
#ifndef TETMC_TRANSPORT_POLARIMETER_H
#define TETMC_TRANSPORT_POLARIMETER_H

#include "transport/ledger.h"

/* Q, U and V are the detector's tallies from its ..._Q on. */
enum { STOKES_PARTS = 3, MUELLER_SIDE = 4 };

TETMC_FN Polarisation polarisation_at_detector(const Detector *detector, const Photon *photon) {
    Polarisation light = photon->polarisation;
    const Vec3 direction = vec3_renormalise(photon->direction);
    const Vec3 up = carry_axis(detector->up, vec3_scale(detector->axis, -1.0f), direction);
    turn_fields(&light, vec3_dot(up, light.s_axis), -vec3_dot(up, vec3_cross(light.s_axis, direction)));
    return light;
}

TETMC_FN bool detector_has_analyser(const Detector *detector) {
    return vec3_dot(detector->analyser, detector->analyser) > 0.0f;
}

/* Q, U and V over I, behind its analyser. */
TETMC_FN Vec3 detected_stokes(const Detector *detector, const Photon *photon) {
    if (detector_has_analyser(detector)) return detector->analyser;
    const Polarisation light = polarisation_at_detector(detector, photon);
    return stokes_of_fields(light.p, light.s);
}

/* A packet passes whole or not at all, so that all of a detector's readings, its saved photons and its
 * Jacobians are those behind the analyser. The photon's own draws go on as if there were no detector. */
TETMC_FN bool analyser_passes(Walk walk, const Detector *detector, const Photon *photon) {
    if (!(walk.features & FEATURE_POLARISED) || !detector_has_analyser(detector)) return true;
    const Polarisation light = polarisation_at_detector(detector, photon);
    Photon drawer = *photon;
    return uniform_signed(photon_draw(walk.scene, walk.features, &drawer).d) <
           vec3_dot(detector->analyser, stokes_of_fields(light.p, light.s));
}

/* Where one part of the light goes: the first cell of each of its tallies, or NO_CELLS. */
typedef struct {
    uint64_t total, time_of_flight, reflectance, image;
} PartCells;

TETMC_FN void polarimeter_tally(Walk walk, const Detector *detector, const Photon *photon, int32_t element,
                                PartCells cells, float share) {
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
        tally_weight(walk, photon, summary_row(walk, photon, k), cells.total,
                     share * carried_weight(walk, photon, k));
    const float amount = share * carried_weight(walk, photon, 0), bin = photon->clock * detector->bins_per_mm;
    uint64_t *row = summary_row(walk, photon, 0);
    if (cells.time_of_flight != NO_CELLS && bin < (float)detector->time_bins)
        tally_weight(walk, photon, row, cells.time_of_flight + (uint32_t)bin, amount);
    if (cells.reflectance != NO_CELLS)
        tally_weight(walk, photon, row, cells.reflectance + (uint32_t)element, amount);
    if (cells.image != NO_CELLS)
        tally_signed_map(walk, photon, map_row(walk, photon) + cells.image + element, amount,
                         UNITS_PER_PHOTON);
}

TETMC_FN PartCells stokes_cells(const Detector *detector, uint32_t part) {
    const uint64_t *first = detector->first;
    const PartCells cells = {first[DETECTED_STOKES] + part, first[DETECTED_TIME_OF_FLIGHT_Q + part],
                             first[DETECTED_REFLECTANCE_Q + part], first[DETECTED_IMAGE_Q + part]};
    return cells;
}

TETMC_FN uint64_t cells_after(uint64_t first, uint64_t count) {
    return first == NO_CELLS ? first : first + count;
}

/* The elements are counted row by row. */
TETMC_FN PartCells mueller_cells(const Detector *detector, uint64_t element) {
    const uint64_t *first = detector->first;
    const PartCells cells = {
        first[DETECTED_MUELLER] + element,
        cells_after(first[DETECTED_MUELLER_TIME_OF_FLIGHT], element * detector->time_bins),
        cells_after(first[DETECTED_MUELLER_REFLECTANCE], element * detector->rings),
        cells_after(first[DETECTED_MUELLER_IMAGE], element * detector->columns * detector->rows)};
    return cells;
}

/* The two waves of light that set out unpolarised, mixed by one of Pauli's matrices: 1, and those of Q, U and
 * V. */
TETMC_FN WavePair pair_by_pauli(WavePair a, uint32_t which) {
    return which == 0   ? a
           : which == 1 ? wave_pair(a.first_real, a.first_imaginary, -a.second_real, -a.second_imaginary)
           : which == 2 ? wave_pair(a.second_real, a.second_imaginary, a.first_real, a.first_imaginary)
                        : wave_pair(-a.second_imaginary, a.second_real, a.first_imaginary, -a.first_real);
}

/* With the waves as the columns of F, the light that a launched part j of the Stokes vector gives has the
 * coherency matrix F pauli_j F*. Its column 0 is the Stokes vector of the packet itself. */
TETMC_FN float mueller_element(Polarisation light, uint32_t row, uint32_t column) {
    const WavePair p = pair_by_pauli(light.p, column), s = pair_by_pauli(light.s, column);
    return row < 2 ? mad(row ? -1.0f : 1.0f, pair_dot(light.s, s), pair_dot(light.p, p))
                   : 2.0f * pair_dot(row == 2 ? light.p : pair_times_i(light.p), s);
}

/* One loop serves Q, U and V and then the Mueller matrix, which keeps the code short. */
TETMC_FN void detector_tally_polarisation(Walk walk, const Detector *detector, const Photon *photon,
                                          int32_t element) {
    const Polarisation light = polarisation_at_detector(detector, photon);
    const Vec3 stokes = detected_stokes(detector, photon);
    const uint32_t parts =
        STOKES_PARTS + (detector->first[DETECTED_MUELLER] == NO_CELLS ? 0 : MUELLER_SIDE * MUELLER_SIDE);
    TETMC_ROLLED
    for (uint32_t part = 0; part < parts; part++) {
        const uint32_t index = part - STOKES_PARTS;
        const float share = part == 0   ? stokes.x
                            : part == 1 ? stokes.y
                            : part == 2 ? stokes.z
                                        : mueller_element(light, index / MUELLER_SIDE, index % MUELLER_SIDE);
        polarimeter_tally(walk, detector, photon, element,
                          part < STOKES_PARTS ? stokes_cells(detector, part) : mueller_cells(detector, index),
                          share);
    }
}

#endif
