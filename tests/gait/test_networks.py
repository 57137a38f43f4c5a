"""The architectures, their loss, and training that resumes."""

import numpy as np
import pytest
import torch

from passerby.errors import PasserbyError
from passerby_models.gait import contrastive, training
from passerby_models.gait.datasets.labelled import LabelledWalk
from passerby_models.gait.examples import gather
from passerby_models.gait.networks.gaitgraph import GaitGraph
from passerby_models.gait.networks.partwise import PartWise

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def examples(walk_of):
    walks = [LabelledWalk(str(n), str(take), walk_of(n, take)) for n in range(2) for take in range(4)]
    return gather([[walks.copy]])[0]


def test_gaitgraph_has_the_published_size():
    assert sum(tensor.numel() for tensor in GaitGraph().parameters()) == 319_530


def test_gaitgraph_matches_the_authors_output_with_their_tensors(shared):
    network, golden = GaitGraph().eval(), np.load(shared / "weights/gaitgraph_golden.npz")
    tensors = np.load(shared / "weights/gaitgraph_state.npz")
    network.load_published({name: torch.tensor(array) for name, array in tensors.items()})
    with torch.inference_mode():
        np.testing.assert_allclose(network.embed(torch.tensor(golden["input"])), golden["embedding"], atol=1e-5)


def test_the_loss_is_the_supervised_contrastive_formula():
    vectors = torch.nn.functional.normalize(torch.randn(6, 4, generator=torch.Generator().manual_seed(0)))
    odds = np.exp((vectors @ vectors.T).double().numpy() / contrastive.TEMPERATURE) * (1 - np.eye(6))
    wanted = np.mean([-np.log(odds[row, row ^ 1] / odds[row].sum()) for row in range(6)])
    assert contrastive.contrastive_loss(vectors, torch.arange(6) // 2).item() == pytest.approx(wanted, rel=1e-4)


@pytest.mark.parametrize("name", training.NETWORKS)
def test_each_architecture_learns_two_people_and_exports(name, examples, tmp_path):
    encoder = training.fit([name], examples, contrastive.Schedule(25, 2, 0), tmp_path, CPU)
    vectors = training.outputs(encoder, examples)
    scores, same = vectors @ vectors.T, examples.people[:, None] == examples.people
    assert np.mean((scores > 0) == same) > 0.9
    assert len(training.export(encoder)) < 5e6


def test_an_interrupted_run_resumes_to_the_same_weights(examples, tmp_path, monkeypatch):
    def trained(checkpoint, stop_after=None, seed=0):
        torch.manual_seed(0)
        network, calls = PartWise(), []

        def count(*_):
            if len(calls) == stop_after:
                raise KeyboardInterrupt
            calls.append(1)

        network.register_forward_pre_hook(count)
        contrastive.train(network, examples, contrastive.Schedule(6, 2, seed), tmp_path / checkpoint, CPU)
        return network.state_dict(), len(calls)

    monkeypatch.setattr("passerby_models.descent.SAVE_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        trained("broken.pt", stop_after=4)
    resumed, steps = trained("broken.pt")
    assert steps == 2
    torch.testing.assert_close(resumed, trained("whole.pt")[0])
    with pytest.raises(PasserbyError, match="other seed"):
        trained("whole.pt", seed=1)
