//! The regular cells, cut to the open domain.
//!
//! An element is one connected open part of a cell. Elements share a site only where the open domain
//! joins them, so the two faces of a wall have unknowns of their own, however thin it is.

mod clip;
mod shape;

pub use shape::{Corner, EXACT_POINTS, Piece, Shape, Wall, edge_rule};

use super::basis::SITES;
use super::geometry;
use super::scene::Scene;
use crate::error::{Result, refuse};
use glam::DVec2;
use std::collections::HashMap;
use std::ops::Range;

/// Each shape has matrices of its own, and the elements of a cell share dense factors.
const MAX_SHAPES: usize = 40_000;
const MAX_IN_CELL: usize = 60;

/// A connected open part of a cell.
pub struct Element {
    pub cell: [usize; 2],
    pub sites: [u32; SITES],
    /// Its place in [`Mesh::shapes`].
    pub shape: usize,
    /// Which connected part of the open domain it lies in.
    pub body: usize,
}

pub struct Mesh {
    pub cells: [usize; 2],
    /// A cell's width and height.
    pub spacing: DVec2,
    /// Cell by cell, and row after row.
    pub elements: Vec<Element>,
    /// The distinct shapes of the elements.
    pub shapes: Vec<Shape>,
    pub sites: usize,
    pub bodies: usize,
    /// Each cell's first element, and then their number.
    firsts: Vec<usize>,
    /// How far into a solid a point still counts as on its surface.
    slack: f64,
}

impl Mesh {
    pub fn new(scene: &Scene, cells: [usize; 2]) -> Result<Self> {
        let spacing = scene.size / DVec2::new(cells[0] as f64, cells[1] as f64);
        let (elements, shapes, slack) = (Vec::new(), Vec::new(), 1.001 * scene.slack());
        let mut mesh =
            Self { cells, spacing, elements, shapes, sites: 0, bodies: 0, firsts: vec![0], slack };
        let (mut known, mut cut) = (HashMap::new(), clip::cut(&scene.rings, cells));
        for y in 0..cells[1] {
            // Whether a cell that no border crosses is open follows from its left neighbour.
            let mut open = false;
            for x in 0..cells[0] {
                let shapes = cut.remove(&[x, y]).unwrap_or_default().shapes(open);
                open = shapes.iter().any(|shape| shape.openings(0, 1.0).next().is_some());
                for shape in shapes {
                    let shape = *known.entry(shape.key()).or_insert_with(|| {
                        mesh.shapes.push(shape);
                        mesh.shapes.len() - 1
                    });
                    mesh.elements.push(Element { cell: [x, y], sites: [0; SITES], shape, body: 0 });
                }
                mesh.firsts.push(mesh.elements.len());
                if mesh.shapes.len() > MAX_SHAPES || mesh.in_cell([x, y]).len() > MAX_IN_CELL {
                    refuse!(
                        "obstacle: on {} x {} cells the solids pass the limit of {MAX_SHAPES} cut cells, or of \
                         {MAX_IN_CELL} separate gaps in one; remove specks and dithering, or give other `cells`",
                        cells[0],
                        cells[1]
                    );
                }
            }
        }
        mesh.connect();
        Ok(mesh)
    }

    /// Numbers the sites and the bodies.
    fn connect(&mut self) {
        let count = self.elements.len();
        let (mut sites, mut bodies) = (Groups::new(SITES * count), Groups::new(count));
        for (index, element) in self.elements.iter().enumerate() {
            for axis in 0..2 {
                let mut next = element.cell;
                next[axis] += 1;
                for other in self.in_cell(next) {
                    let theirs = || self.shape_of(other).openings(axis, 0.0);
                    let overlaps =
                        |[low, high]: [f64; 2]| theirs().any(|it| it[0].max(low) < it[1].min(high));
                    if self.shapes[element.shape].openings(axis, 1.0).any(overlaps) {
                        bodies.join(index, other);
                        let (across, along) = [(1, 3), (3, 1)][axis];
                        for site in [0, along, 2 * along] {
                            sites.join(SITES * index + site + 2 * across, SITES * other + site);
                        }
                    }
                }
            }
        }
        let (site_numbers, body_numbers);
        (site_numbers, self.sites) = sites.numbered();
        (body_numbers, self.bodies) = bodies.numbered();
        for (index, element) in self.elements.iter_mut().enumerate() {
            element.sites = std::array::from_fn(|site| site_numbers[SITES * index + site] as u32);
            element.body = body_numbers[index];
        }
    }

    pub fn shape_of(&self, element: usize) -> &Shape {
        &self.shapes[self.elements[element].shape]
    }

    /// The elements of a cell; none beyond the grid.
    pub fn in_cell(&self, [x, y]: [usize; 2]) -> Range<usize> {
        let cell = y.wrapping_mul(self.cells[0]).wrapping_add(x);
        if x < self.cells[0] && y < self.cells[1] {
            self.firsts[cell]..self.firsts[cell + 1]
        } else {
            0..0
        }
    }

    /// The unit of length of the equations: the side of a square with a cell's area.
    pub fn unit(&self) -> f64 {
        self.spacing.element_product().sqrt()
    }

    /// A cell's sides in that unit.
    pub fn stretch(&self) -> DVec2 {
        self.spacing / self.unit()
    }

    /// Where a point of an element's unit square lies in the scene.
    pub fn position(&self, element: usize, at: DVec2) -> DVec2 {
        let [x, y] = self.elements[element].cell;
        (DVec2::new(x as f64, y as f64) + at) * self.spacing
    }

    /// The element that holds a point or has it on its surface, and the point in its unit square.
    pub fn locate(&self, point: DVec2) -> Option<(usize, DVec2)> {
        let within =
            |element| (element, (point - self.position(element, DVec2::ZERO)) / self.spacing);
        let cell = |point: DVec2| (point / self.spacing).as_usizevec2().to_array();
        let holds = |&(element, at): &(usize, DVec2)| {
            at.min_element() >= 0.0 && self.shape_of(element).holds(at)
        };
        self.in_cell(cell(point)).map(within).find(holds).or_else(|| {
            let ([left, bottom], [right, top]) =
                (cell(point - self.slack), cell(point + self.slack));
            let rows = bottom..=top.min(self.cells[1]);
            let around = rows.flat_map(|y| {
                (left..=right.min(self.cells[0])).flat_map(move |x| self.in_cell([x, y]))
            });
            let away = around.flat_map(|element| {
                let place = move |at| self.position(element, at);
                let edges = self.shape_of(element).edges();
                edges.map(move |(a, b)| (geometry::distance(point, place(a), place(b)), element))
            });
            let (_, nearest) =
                away.filter(|it| it.0 <= self.slack).min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(within(nearest))
        })
    }
}

/// Union-find, in which a group's first member stands for it.
struct Groups(Vec<usize>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn first(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// Each member's group, and the number of groups.
    fn numbered(mut self) -> (Vec<usize>, usize) {
        let (mut numbers, mut count) = (Vec::new(), 0);
        for member in 0..self.0.len() {
            let first = self.first(member);
            numbers.push(if first == member { count } else { numbers[first] });
            count += usize::from(first == member);
        }
        (numbers, count)
    }
}
