//! Regular grids of nodes.

use crate::error::{Result, refuse};
use std::ops::Range;

/// The most nodes that a grid can have.
pub const MAX_GRID_NODES: usize = 1_000_000_000;

/// Evenly spaced nodes from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    /// The first node.
    pub low: f64,
    /// The last node.
    pub high: f64,
    /// The number of nodes. An axis of one node is held fixed at `low`.
    pub nodes: usize,
}

impl Axis {
    /// An axis held fixed at one position.
    pub fn fixed(at: f64) -> Self {
        Self { low: at, high: at, nodes: 1 }
    }

    /// The distance between neighbouring nodes.
    pub fn spacing(&self) -> f64 {
        (self.high - self.low) / (self.nodes - 1).max(1) as f64
    }

    /// The position of a node.
    pub fn node(&self, index: usize) -> f64 {
        let last = index > 0 && index + 1 == self.nodes;
        if last { self.high } else { self.low + index as f64 * self.spacing() }
    }
}

/// One [`Axis`] for each coordinate. Nodes are numbered with the first axis running fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    axes: Vec<Axis>,
}

impl Grid {
    /// Refuses empty or reversed axes, and more than [`MAX_GRID_NODES`] nodes.
    pub fn new(axes: Vec<Axis>) -> Result<Self> {
        for Axis { low, high, nodes } in &axes {
            if *nodes == 0 {
                refuse!("a grid needs at least one node along each axis");
            }
            if !(high - low).is_finite() || low > high {
                refuse!("the bounds {low}:{high} must be finite, the lower one first");
            }
        }
        let nodes: f64 = axes.iter().map(|axis| axis.nodes as f64).product();
        if nodes > MAX_GRID_NODES as f64 {
            refuse!(
                "the grid has {nodes:.3e} nodes and the limit is {MAX_GRID_NODES}; \
                 make it coarser, or split it with --bounds"
            );
        }
        Ok(Self { axes })
    }

    /// Every axis, the fixed ones too.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The indices of the axes that have more than one node.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.axes.len()).filter(|&axis| self.axes[axis].nodes > 1).collect()
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.axes.iter().map(|axis| axis.nodes).product()
    }

    /// The positions of a range of nodes, one row after another.
    pub fn points(&self, nodes: Range<usize>) -> Vec<f64> {
        let mut points = Vec::with_capacity(nodes.len() * self.axes.len());
        for mut node in nodes {
            for axis in &self.axes {
                points.push(axis.node(node % axis.nodes));
                node /= axis.nodes;
            }
        }
        points
    }
}
