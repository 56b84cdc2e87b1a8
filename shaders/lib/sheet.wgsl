// A batch of grids in one list. A spare position ends each row and a spare row each grid. Those hold
// zeros, so a neighbour is always a fixed distance away. A place is a column, a row and a grid.

fn place_of(index: u32, size: vec2u) -> vec3u {
    let row = index / size.x;
    let grid = row / size.y;
    return vec3u(index - row * size.x, row - grid * size.y, grid);
}

fn position_of(place: vec3u, size: vec2u) -> u32 {
    return (place.z * (size.y + 1u) + place.y) * (size.x + 1u) + place.x;
}
