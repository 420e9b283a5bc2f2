export const editingRoutes = {};
