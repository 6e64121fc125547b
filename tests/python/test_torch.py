"""A run as a PyTorch function, and the slopes in C on which it rests."""

import ctypes

import numpy as np
import pytest
from support import merged
from support.package import package

from .jobs import PLAIN, RICH, body, run

pytestmark = pytest.mark.filterwarnings("ignore::tetmc.TetmcWarning")
REFLECTED, RINGS = "escaped_by_side.zmin", "detectors/rings/reflectance"
TISSUE = merged(PLAIN, {"run": {"wavelength": 760}, "region.2": {"blood": 0.02, "so2": 1}})


def slopes(job, key, value, changes=None):
    """By mua, mus and g, then by region."""
    library, table = package._library, np.empty((3, 2))
    find = library.declare("tetmc_job_slopes", *[ctypes.c_void_p] * 3, ctypes.c_double, ctypes.c_void_p)
    with package._config.open_config(job, changes) as config:
        find(body()._handle, config, key.encode(), value, table.ctypes.data)
    return table


def test_slopes_follow_the_configs_rules_to_the_end_of_a_range():
    reduced = merged(PLAIN, {"region.2": {"mus": None, "musp": 1, "g2": 0.4, "g2_share": 0.25}})
    assert slopes(reduced, "region.2.g", 0.8) == pytest.approx(np.array([[0, 0], [0, 0.75 / 0.3**2], [0, 1]]))
    assert slopes(PLAIN, "region.1.mua", 0) == pytest.approx(np.array([[1, 0], [0, 0], [0, 0]]))
    full, empty = (run(TISSUE, set={"region.2.so2": so2}).summary["regions"]["2"]["mua"] for so2 in (1, 0))
    assert slopes(TISSUE, "region.2.so2", 1)[0, 1] == pytest.approx(full - empty)
    with pytest.raises(package.InputError, match="no derivatives by this key"):
        slopes(PLAIN, "region.1.n", 1.4)


def test_a_key_has_no_slope_where_a_later_one_overrules_it():
    changes = {"region.*.mua": 0.1, "region.1.mua": 0.1}
    assert slopes(PLAIN, "region.*.mua", 0.1, changes)[0] == pytest.approx([0, 1])
    assert slopes(PLAIN, "region.1.mua", 0.1, changes)[0] == pytest.approx([1, 0])


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def differentiable(torch, device):
    from tetmc.torch import run

    return lambda job, changes, **options: run(job, body(), set=changes, device=device, **options)


def test_gradients_are_the_runs_derivatives_through_the_chain_rule(torch, differentiable, device):
    logarithms = torch.tensor([0.05, 0.6], dtype=torch.float64, device=device).log().requires_grad_()
    mua, musp = logarithms.exp()
    readings = differentiable(
        RICH, {"region.1.mua": mua, "region.deep.musp": musp, "region.1.n": torch.tensor(1.5, device=device)}
    )
    weights = np.arange(4.0)
    (2 * readings[REFLECTED] + readings[RINGS] @ torch.tensor(weights, device=device)).backward()

    result = readings.result
    expected = [
        factor
        * (
            2 * result.reading(f"derivatives.{by}.{REFLECTED}").value
            + result[f"derivatives/{by.replace('.', '/')}/{RINGS}"].value @ weights
        )
        for by, factor in (("mua.1", 0.05), ("mus.2", 0.6 / (1 - 0.8)))
    ]
    assert logarithms.grad.tolist() == pytest.approx(expected, rel=1e-7) and 0 not in expected
    assert (
        readings[REFLECTED].item() == result.reading(REFLECTED).value
        and "g" not in result.summary["derivatives"]
    )


def test_an_optimiser_finds_the_absorption_and_scattering_again(torch, differentiable):
    """The data has the same random numbers, so the loss is 0 at the truth."""

    def measure(logarithms):
        changes = dict(zip(("region.1.mua", "region.1.mus"), logarithms.exp(), strict=True))
        readings = differentiable(PLAIN, changes, photons=1e4, summary_only=True)
        return torch.stack([readings[REFLECTED], readings["regions.1.absorbed"]]).log()

    truth = torch.tensor([0.05, 1.0], dtype=torch.float64).log()
    data, guess = measure(truth), (truth + torch.tensor([0.7, -0.5])).requires_grad_()
    optimiser = torch.optim.LBFGS([guess], line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        misfit = (measure(guess) - data).square().sum()
        misfit.backward()
        return misfit

    optimiser.step(loss)
    assert guess.exp().tolist() == pytest.approx([0.05, 1.0], rel=0.05)


def test_what_has_no_derivative_is_refused(torch, differentiable):
    variable = torch.tensor(0.1, requires_grad=True)
    for changes in (
        {"source.power": variable},
        {"source.position": variable.repeat(3)},
        {"region.1.mua": [variable]},
    ):
        with pytest.raises(package.InputError, match="derivatives|grad"):
            differentiable(PLAIN, changes)
    readings = differentiable(PLAIN, {"region.1.mua": variable})
    assert readings[REFLECTED].dtype == torch.float32
    with pytest.raises(package.InputError, match="fluence has no derivatives"):
        readings["fluence"]
    with pytest.raises(NotImplementedError, match="first derivatives"):
        torch.autograd.grad(readings[REFLECTED], variable, create_graph=True)
    with torch.no_grad():
        assert "derivatives" not in differentiable(PLAIN, {"region.1.mua": variable}).result.summary


def test_no_gradient_is_silently_wrong_or_left_out(torch, differentiable):
    moving = merged(TISSUE, {"region.1": {"brownian": 1e-6}, "detector.d": RICH["detector.probe"]})
    wavelength = torch.tensor(760.0, requires_grad=True)
    changes = {"run.wavelength": wavelength, "detector.d.lags": "1 10 us", "run.derivatives": "g"}
    readings = differentiable(moving, changes)
    with pytest.raises(package.InputError, match="g1 has no derivative by the wavelength"):
        readings["detectors/d/g1"]
    assert readings["/detectors/d/time_of_flight"].requires_grad
    assert readings.result.summary["derivatives"].keys() == {"mua", "g"}
    with pytest.raises(TypeError, match="by name"):
        list(readings)
    with pytest.raises(package.InputError, match="^run.wavelength: .*in `set`"):
        differentiable(TISSUE | {"run": {"wavelength": wavelength}}, {})


def test_spheres_have_slopes_by_their_number_but_not_by_the_wavelength():
    beads = {"mus": None, "g": None, "sphere_diameter": 0.001, "sphere_n": 1.6, "sphere_density": 1e6}
    job = merged(PLAIN, {"run": {"wavelength": 760}, "region.2": beads})
    mus = run(job).summary["regions"]["2"]["mus"]
    assert slopes(job, "region.2.sphere_density", 1e6)[:, 1] == pytest.approx([0, mus / 1e6, 0])
    with pytest.raises(package.InputError, match="phase function of spheres"):
        slopes(job, "run.wavelength", 760)
