"""The tree of splits."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from covey.workspace import ordering, split_tree
from covey.workspace.split_tree import Split

steps = st.lists(st.tuples(st.integers(0, 99), st.sampled_from(["right", "down", "left", "up", "close"])), max_size=25)


def check_sound(node):
    if isinstance(node, Split):
        assert len(node.children) == len(node.sizes) >= 2
        assert sum(node.sizes) == pytest.approx(1)
        assert min(node.sizes) > 0
        for child in node.children:
            assert not (isinstance(child, Split) and child.direction == node.direction)
            check_sound(child)


@given(steps)
def test_splitting_and_closing_keep_every_pane_once_in_a_sound_tree(steps):
    node, panes = 1, {1}
    for new, (choice, step) in enumerate(steps, 2):
        anchor = sorted(panes)[choice % len(panes)]
        if step != "close":
            node = split_tree.beside(node, anchor, new, step)
            panes.add(new)
            order = split_tree.leaves(node)
            assert order.index(new) - order.index(anchor) == (1 if step in ("right", "down") else -1)
        elif len(panes) > 1:
            node = split_tree.without(node, anchor)
            panes.remove(anchor)
        assert sorted(split_tree.leaves(node)) == sorted(panes)
        check_sound(node)


@pytest.mark.parametrize("count", range(21))
def test_a_grid_keeps_the_order(count):
    panes = list(range(1, count + 1))
    check_sound(split_tree.grid(panes))
    assert split_tree.leaves(split_tree.grid(panes)) == panes


def test_resizing():
    node = split_tree.grid([1, 2, 3, 4])
    assert split_tree.resized(node, [1], [30, 10]).children[1].sizes == (0.75, 0.25)
    check_sound(split_tree.resized(node, [], [1, 0]))
    for path, sizes in ([0, 0], [1, 1]), ([5], [1, 1]), ([], [1, 1, 1]), ([], [0, 0]):
        with pytest.raises(ValueError, match=r"no such split|zip"):
            split_tree.resized(node, path, sizes)


@given(st.integers(1, 5), st.lists(st.tuples(st.integers(0, 4), st.integers(1, 7))))
@example(3, [(2, 2), (1, 2)] * 40)
def test_each_move_lands_where_it_was_asked_for(count, moves):
    positions, order = {number: 1.8e9 + number for number in range(count)}, list(range(count))
    for number, index in moves:
        order.remove(number := number % count)
        order.insert(index - 1, number)
        positions |= ordering.moved(positions, number, index)
        assert sorted(positions, key=positions.get) == order
        assert len(set(positions.values())) == count
