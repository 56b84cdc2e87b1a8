//! The one tiled matrix product, whose operands and result the caller supplies as WGSL.

use super::{Total, sum};
use crate::gpu::{Buffer, Gpu, Kernel, Program, Sharing, wgsl};

/// Blocks along a tile's side.
const TILE: usize = 8;

/// The shape of `C = A B`, in blocks. See `shaders/ops/product/operands.wgsl`.
#[derive(Clone, Copy, Debug)]
pub struct Product {
    height: usize,
    width: usize,
    depth: usize,
    lower_half_only: bool,
    right_is_upper: bool,
    tall_tiles: bool,
}

impl Product {
    /// `A` is `height` by `depth` blocks, and `B` is `depth` by `width`.
    pub fn new(height: usize, depth: usize, width: usize) -> Self {
        Self {
            height,
            width,
            depth,
            lower_half_only: false,
            right_is_upper: false,
            tall_tiles: false,
        }
    }

    /// Takes the blocks of a stored `B` that lie below its diagonal as zero.
    pub fn right_is_upper(self) -> Self {
        Self { right_is_upper: true, ..self }
    }

    /// Lets tiles be taller, which pays where both operands are loaded rather than computed.
    pub fn in_tall_tiles(self) -> Self {
        Self { tall_tiles: true, ..self }
    }

    /// Records the product. `parts` define `left`, `right` and `emit`.
    pub fn emit(self, program: &mut Program, parts: Kernel) {
        if self.suits_teams(program) {
            return program.teams(
                self.shaped(parts).with(wgsl!("ops/product/teams")),
                self.height * self.width,
                self.depth,
            );
        }
        self.in_tiles(program, parts, 1);
    }

    /// Records the product into `result`. `operands` define `left` and `right`.
    pub fn store(self, program: &mut Program, operands: Kernel, result: &Buffer) {
        self.emit(program, operands.with(store(result)));
    }

    /// Records a product over a chunk's rows, which many workgroups share.
    pub fn accumulate(self, program: &mut Program, operands: Kernel, total: Total) {
        if self.suits_teams(program) {
            return self
                .emit(program, operands.with(wgsl!("ops/product/total")).with(total.part()));
        }
        let splits = splits(program.gpu(), self.depth);
        let length = 16 * self.height * self.width;
        let shares = program.scratch(splits * length);
        self.in_tiles(program, operands.with(store(&shares)), splits);
        sum(program, &shares, splits, length, total);
    }

    fn suits_teams(self, program: &Program) -> bool {
        self.height * self.width * self.depth < program.gpu().tuning().team_products
    }

    fn shaped(self, parts: Kernel) -> Kernel {
        wgsl!("ops/product/operands")
            .with(parts)
            .constant("LOWER_HALF_ONLY", self.lower_half_only)
            .constant("RIGHT_IS_UPPER", self.right_is_upper)
            .set("product_height", self.height)
            .set("product_width", self.width)
            .set("product_depth", self.depth)
    }

    fn in_tiles(self, program: &mut Program, parts: Kernel, splits: usize) {
        let tuning = program.gpu().tuning();
        let (engine, tile_width, rows) = match tuning.sharing {
            Sharing::Workgroup => (wgsl!("ops/product/workgroup"), TILE, 1),
            Sharing::Subgroup => {
                let engine = wgsl!("ops/product/subgroup").with(wgsl!("lib/lanes"));
                let rows = tuning.rows_per_thread;
                let tall = self.tall_tiles && self.height >= 2 * TILE * rows;
                (engine, self.width.next_power_of_two().min(TILE), if tall { rows } else { 1 })
            }
        };
        let kernel = wgsl!("ops/product/tile")
            .with(engine)
            .with(self.shaped(parts))
            .constant("TILE_WIDTH", tile_width)
            .constant("LANE_ROWS", rows)
            .constant("LANE_BLOCKS", rows * tile_width)
            .set("split_depth", self.depth.div_ceil(splits));
        let tiles = [self.width.div_ceil(tile_width), self.height.div_ceil(TILE * rows), splits];
        program.workgroups(kernel, tiles);
    }
}

/// How many workgroups share a sum over this many quads. An even count keeps two cores level.
pub(super) fn splits(gpu: &Gpu, quads: usize) -> usize {
    (4 * quads).div_ceil(gpu.tuning().split_rows).next_multiple_of(2)
}

fn store(result: &Buffer) -> Kernel {
    wgsl!("ops/product/store").bind("result", result)
}

/// The blocks of `F^T F` on and below the diagonal; those above it are left undefined.
///
/// `features` defines `quads` by `width` blocks, as `shaders/ops/stored_features.wgsl` does.
pub fn gram(program: &mut Program, features: Kernel, [quads, width]: [usize; 2], total: Total) {
    let product = Product { lower_half_only: true, ..Product::new(width, quads, width) };
    product.accumulate(program, wgsl!("ops/product/gram").with(features), total);
}

/// `F^T targets`, for features as in [`gram`].
pub fn project(
    program: &mut Program,
    features: Kernel,
    [quads, width]: [usize; 2],
    targets: &Buffer,
    total: Total,
) {
    let kernel = wgsl!("ops/project").with(features).with(total.part());
    program.long_sums(kernel.bind("targets", targets).set("quads", quads), width);
}
